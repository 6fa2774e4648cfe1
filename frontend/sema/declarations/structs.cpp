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

// In elements. With the limit on an element's size, it keeps the size of a field within 64 bits.
constexpr int64_t kLongestArrayField = 0xffff;

// The levels of structs that hold each other by value; more are an error. Later stages recurse over them.
constexpr uint32_t kDeepestStruct = 100;

// A struct that is still being laid out has led here, by way of its fields.
bool requireFinite(Checker& checker, const Type* type, Span span) {
    if (!type->is(TypeKind::Struct) || type->symbol->resolution != Progress::Started) return true;
    checker.report().error(span,
                           "the struct " + name(*type) + " would contain itself; use a pointer, ^^" + name(*type));
    return false;
}

// `ubyte[4] tag` or `ubyte[4][8] grid`, which is laid out with its struct.
const Type* arrayFieldType(Checker& checker, const ast::TypeName& written, const Type* element) {
    if (written.dimensions.size() > 2) return checker.failType(written.span, "an array has at most two dimensions");

    int64_t length = 1;
    int64_t last = 0;
    for (const ast::Expression* dimension : written.dimensions) {
        if (dimension == nullptr) return checker.failType(written.span, "an array in a struct needs a length");
        last = constantInRange(checker, *dimension, "an array's length", 1, kLongestArrayField / length).value_or(0);
        if (last == 0) return checker.types.error();
        length *= last;
    }
    return checker.types.array(element, length, Layout::Packed, written.dimensions.size() == 2 ? last : 0);
}

// How many levels of structs a field has.
uint32_t depthOf(const Type& field) {
    const Type& held = field.is(TypeKind::Array) ? *field.element : field;
    return held.is(TypeKind::Struct) ? held.symbol->as<Struct>().depth : 0;
}

// Unlike `sizeOf`, this cannot overflow.
uint64_t sizeOfField(const Type& type) {
    return type.is(TypeKind::Array) ? uint64_t{type.length} * sizeOf(*type.element) : sizeOf(type);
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
    if (!requireFinite(checker, element, written.span) || !requireValue(checker, element, written.span, "a field"))
        return checker.types.error();
    return written.dimensions.empty() ? element : arrayFieldType(checker, written, element);
}

}  // namespace

void resolveStruct(Checker& checker, Struct& declared) {
    // A faulty field is still added, with the error type and no size, so that its uses cause no further errors.
    uint64_t size = 0;
    for (const ast::Variables* line : declared.syntax->as<ast::Struct>().fields) {
        const Type* type = fieldType(checker, *line);
        if (depthOf(*type) == kDeepestStruct)
            type = checker.failType(
                line->span, "structs may hold each other at most " + counted(kDeepestStruct, "level") + " deep");
        declared.depth = std::max(declared.depth, depthOf(*type) + 1);

        for (const ast::Identifier& each : line->names) {
            const bool isNew = declared.fieldNumbers.emplace(each.text, declared.fields.size()).second;
            if (!isNew) checker.report().error(each.span, "there is already a field " + inQuotes(each.text));

            declared.fields.push_back({each.text, each.span, type, static_cast<uint32_t>(size)});
            size += sizeOfField(*type);
        }
    }

    // One that is too large gets no size, so that the structs and arrays that hold it are not reported too.
    const uint32_t largest = largestVariable(checker);
    declared.size = size <= largest ? static_cast<uint32_t>(size) : 0;

    // A tag may name a later field as its count, so the tags are read when all fields are there.
    readExtents(checker, declared);

    if (declared.fields.empty()) checker.report().error(declared.span, "a struct needs at least one field");
    if (size > largest)
        checker.report().error(declared.span, "the struct " + name(*declared.type) + " takes " + std::to_string(size) +
                                                  " bytes, but this machine allows " + std::to_string(largest));
}

// The cycle is as in `struct Node { ubyte[sizeof(Node)] bytes }`.
bool requireLayout(Checker& checker, const Type* type) {
    if (!type->is(TypeKind::Struct)) return true;

    checker.resolve(*type->symbol);
    if (type->symbol->resolution == Progress::Done) return true;
    checker.report().error(type->symbol->span, "the size of the struct " + name(*type) + " depends on itself");
    return false;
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

const Field* peekField(Checker& checker, const Type* type, std::string_view wanted) {
    if (type->isPointerToStruct()) type = type->element;
    if (!type->is(TypeKind::Struct)) return nullptr;

    auto& declared = type->symbol->as<Struct>();
    checker.resolve(declared);
    return declared.field(wanted);
}

}  // namespace poly8::sema
