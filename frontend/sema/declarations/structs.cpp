// Each field starts where the one before it ends.
//
// Terms. A *split* array of words has all its low bytes first, and then all its high bytes. To *resolve* a symbol is to
// fill in its type, value or signature from its declaration, which is done on first use.
#include "frontend/sema/declarations/structs.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/declarations/extents.hpp"
#include "frontend/sema/declarations/type_names.hpp"
#include "frontend/sema/declarations/type_rules.hpp"

namespace poly8::sema {
namespace {

// In elements. No machine allows a larger struct, and the bound keeps the sum of the sizes from overflowing.
constexpr int64_t kLongestArrayField = 0xffff;

// In bytes; a larger struct is an error. Each field must be within reach of the CPU's addressing through a pointer: the
// 6502 adds its 8-bit Y register, and the 68000 a signed 16-bit displacement.
uint32_t largestStruct(const Machine& machine) {
    // The VM has no such addressing, and its limit is the largest size that fits in a uword.
    if (machine.cpu == Cpu::Vm) return 0xffff;
    return machine.is6502() ? 256 : 32768;
}

// The parser reads a line of fields, `ubyte x, y`, as a declaration of variables. Most of what that allows is an error
// here.
const Type* fieldType(Checker& checker, const ast::Variables& line) {
    if (line.type == nullptr || line.storage != ast::Storage::Variable || !line.values.empty())
        return checker.failType(line.span, "a field is a type and a name, with no value");

    // An array in a struct is never split, so `@nosplit` is true of it and does no harm.
    for (const ast::Identifier& tag : line.tags)
        if (tag.text != "nosplit")
            checker.report().error(tag.span,
                                   "a field cannot have the tag @" + std::string(tag.text) + "; structs are packed");

    const ast::TypeName& written = *line.type;
    const Type* element = elementType(checker, written);
    if (!requireScalar(checker, element, written.span, "a field")) return checker.types.error();
    if (written.dimensions.empty()) return element;

    if (written.dimensions.size() > 1 || written.dimensions[0] == nullptr)
        return checker.failType(written.span, "an array in a struct needs one dimension, with its length");
    const auto length = constantInRange(checker, *written.dimensions[0], "an array's length", 1, kLongestArrayField);
    return length ? checker.types.array(element, *length) : checker.types.error();
}

}  // namespace

void resolveStruct(Checker& checker, Struct& declared) {
    // A faulty field is still added, with the error type and no size, so that its uses cause no further errors.
    uint64_t size = 0;
    for (const ast::Variables* line : declared.syntax->as<ast::Struct>().fields) {
        const Type* type = fieldType(checker, *line);
        for (const ast::Identifier& each : line->names) {
            const bool isNew = declared.fieldNumbers.emplace(each.text, declared.fields.size()).second;
            if (!isNew) checker.report().error(each.span, "there is already a field " + inQuotes(each.text));

            declared.fields.push_back({each.text, each.span, type, static_cast<uint32_t>(size)});
            size += sizeOf(*type);
        }
    }
    declared.size = static_cast<uint32_t>(size);

    // A tag may name a later field as its count, so the tags are read when all fields are there.
    readExtents(checker, declared);

    const uint32_t largest = largestStruct(checker.machine());
    if (declared.fields.empty()) checker.report().error(declared.span, "a struct needs at least one field");
    if (size > largest)
        checker.report().error(declared.span, "the struct " + name(*declared.type) + " takes " + std::to_string(size) +
                                                  " bytes, but this machine allows " + std::to_string(largest));
}

// The cycle is as in `struct Node { ubyte[sizeof(Node)] bytes }`.
void requireLayout(Checker& checker, const Type* type) {
    if (!type->is(TypeKind::Struct)) return;

    checker.resolve(*type->symbol);
    if (type->symbol->resolution == Progress::Started)
        checker.report().error(type->symbol->span, "the size of the struct " + name(*type) + " depends on itself");
}

uint32_t sizeOfType(Checker& checker, const Type* type) {
    requireLayout(checker, type);
    return type->is(TypeKind::Struct) ? std::max(sizeOf(*type), 1U) : sizeOf(*type);
}

const Field* findField(Checker& checker, const Type* structType, std::string_view wanted, Span span) {
    auto& declared = structType->symbol->as<Struct>();
    // While the struct itself is being resolved, only its earlier fields are there.
    checker.resolve(declared);
    if (const Field* found = declared.field(wanted)) return found;

    Suggestion suggestion = checker.report().suggestionFor(wanted);
    if (suggestion.isWanted())
        for (const Field& field : declared.fields) suggestion.consider(field.name);
    checker.report().error(span,
                           "the struct " + name(*structType) + " has no field " + inQuotes(wanted) + suggestion.text());
    return nullptr;
}

const Field* peekField(Checker& checker, const Type* pointerType, std::string_view wanted) {
    if (!pointerType->isPointerToStruct()) return nullptr;

    auto& declared = pointerType->element->symbol->as<Struct>();
    checker.resolve(declared);
    return declared.field(wanted);
}

}  // namespace poly8::sema
