// The limits on arrays, and the places that take only a scalar.
#include "frontend/sema/declarations/type_rules.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/type_names.hpp"

namespace poly8::sema {
namespace {

// The language's limits on an array, in bytes; a larger one is an error. With 16-bit addresses, an 8-bit index register
// must reach all of it, or of each half of a split array. Elsewhere a signed 16-bit index must.
constexpr int64_t kLargestArrayForByteIndex = 256;
constexpr int64_t kLargestArray = 32768;

}  // namespace

const Type* scalarType(Checker& checker, const ast::TypeName& written, std::string_view role) {
    if (!written.dimensions.empty()) return checker.failType(written.span, std::string(role) + " cannot be an array");

    const Type* type = elementType(checker, written);
    return requireScalar(checker, type, written.span, role) ? type : checker.types.error();
}

const Type* arrayType(Checker& checker, const Type* element, ArrayShape shape, Span span) {
    if (element->isError()) return element;
    if (shape.length == 0) return checker.failType(span, "an array needs at least one element");

    // The code generators can index larger arrays, and the library may use that.
    const bool needsByteIndex = checker.has16BitAddresses() && !checker.inLibrary(span);
    const int64_t mostBytes = needsByteIndex ? kLargestArrayForByteIndex : kLargestArray;
    // Each half of a split array has one byte for each element.
    const int64_t longest = shape.layout == Layout::Split ? mostBytes : mostBytes / element->scalarSize;
    if (shape.length > longest)
        return checker.failType(span, "an array of " + name(*element) + " may have at most " +
                                          counted(longest, "element") + " on this machine, not " +
                                          std::to_string(shape.length) + "; memory() reserves larger blocks");

    return checker.types.array(element, static_cast<uint32_t>(shape.length), shape.layout, shape.columns);
}

bool requireScalar(Checker& checker, const Type* type, Span span, std::string_view role) {
    if (type->isScalar()) return true;
    if (type->isError()) return false;

    if (type->is(TypeKind::Struct))
        checker.report().error(span, std::string(role) + " cannot be the struct " + name(*type) +
                                         " itself; use a pointer, ^^" + name(*type));
    else
        checker.report().error(span, std::string(role) + " cannot have the array type " + name(*type));
    return false;
}

// The library may declare floats anywhere, since only what a program reaches is compiled.
void requireFloats(Checker& checker, const Type* type, Span span) {
    const Type* scalar = type->isAnyArray() ? type->element : type;
    if (checker.options().floatsEnabled() || !scalar->base()->is(TypeKind::Float) || checker.inLibrary(span)) return;

    checker.report().error(span, "a float needs '%import floats'");
    checker.options().enableFloats();  // one missing import is one error
}

}  // namespace poly8::sema
