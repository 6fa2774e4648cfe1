// The limits on arrays, and the places that take only a scalar or a struct.
#include "frontend/sema/declarations/type_rules.hpp"

#include <algorithm>
#include <unordered_set>

#include "frontend/sema/cases/literal_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/declarations/type_names.hpp"

namespace poly8::sema {
namespace {

// In elements, on every machine; a longer array is an error. A signed 16-bit index reaches all of it.
constexpr int64_t kLongestArray = 32768;

// `seen` has the structs that were searched already, since many fields may lead to one.
bool holdsFloat(const Type& type, std::unordered_set<const Type*>& seen) {
    if (type.isAnyArray()) return holdsFloat(*type.element, seen);
    if (!type.is(TypeKind::Struct)) return type.base()->is(TypeKind::Float);

    const auto isFloat = [&](const Field& field) { return holdsFloat(*field.type, seen); };
    return seen.insert(&type).second && std::ranges::any_of(type.symbol->as<Struct>().fields, isFloat);
}

}  // namespace

const Type* scalarType(Checker& checker, const ast::TypeName& written, std::string_view role) {
    if (!written.dimensions.empty()) return checker.failType(written.span, std::string(role) + " cannot be an array");

    const Type* type = elementType(checker, written);
    return requireScalar(checker, type, written.span, role) ? type : checker.types.error();
}

const Type* valueType(Checker& checker, const ast::TypeName& written, std::string_view role) {
    if (!written.dimensions.empty()) return checker.failType(written.span, std::string(role) + " cannot be an array");

    const Type* type = elementType(checker, written);
    return requireValue(checker, type, written.span, role) ? type : checker.types.error();
}

// No machine has more memory than this. Whether all of a program's variables fit is known only when they are placed.
uint32_t largestVariable(const Checker& checker) { return checker.has16BitAddresses() ? 0xffff : 0xffffff; }

const Type* arrayType(Checker& checker, const Type* element, ArrayShape shape, Span span) {
    if (element->isError()) return element;
    if (shape.length == 0) return checker.failType(span, "an array needs at least one element");

    if (shape.length > kLongestArray)
        return checker.failType(span, "an array may have at most " + counted(kLongestArray, "element") + ", not " +
                                          std::to_string(shape.length) + "; memory() reserves larger blocks");

    const int64_t size = shape.length * sizeOf(*element);
    if (size > largestVariable(checker))
        return checker.failType(span, "this array takes " + std::to_string(size) + " bytes, but this machine allows " +
                                          std::to_string(largestVariable(checker)));

    return checker.types.array(element, static_cast<uint32_t>(shape.length), shape.layout, shape.columns);
}

bool requireScalar(Checker& checker, const Type* type, Span span, std::string_view role) {
    if (type->isScalar()) return true;
    if (type->isError()) return false;

    if (type->is(TypeKind::Struct))
        checker.report().error(span, std::string(role) + " cannot be the struct " + name(*type));
    else
        checker.report().error(span, std::string(role) + " cannot have the array type " + name(*type));
    return false;
}

bool requireValue(Checker& checker, const Type* type, Span span, std::string_view role) {
    return type->is(TypeKind::Struct) ? requireLayout(checker, type) : requireScalar(checker, type, span, role);
}

// The library may declare floats anywhere, since only what a program reaches is compiled.
void requireFloats(Checker& checker, const Type* type, Span span) {
    std::unordered_set<const Type*> seen;
    if (checker.options().floatsEnabled() || !holdsFloat(*type, seen) || checker.inLibrary(span)) return;

    // A case of `literal` runs only at compile time.
    if (inLiteralCase(checker.context())) return;

    checker.report().error(span, "a float needs '%import floats'");
    checker.options().enableFloats();  // one missing import is one error
}

}  // namespace poly8::sema
