// An instance's data is one flat list of scalars in the order of memory, so an array or a struct among its fields adds
// one for each of its own.
//
// Terms:
// - A *static* value is a constant, or an address that is fixed once the program is laid out, so it can be data in the
//   image.
// - In the context `forConstant`, calls are run at once.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
#include "frontend/sema/constants/struct_literals.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/array_literals.hpp"
#include "frontend/sema/constants/comprehensions.hpp"
#include "frontend/sema/constants/constant_data.hpp"
#include "frontend/sema/constants/text.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/expressions/comparisons_in_lists.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

// A Compound without operands stays whole: it stands for all its zeros. Programs write to an instance's text through
// the field, as in `strings.copy(input, player.name)`, so it has its own.
void appendScalars(Checker& checker, const Expression* value, Expressions& data) {
    if (!value->is(ExpressionKind::Compound) || value->operands.empty())
        data.push_back(withOwnTexts(checker, value, /*areConstant=*/false));
    else
        for (const Expression* part : value->operands) appendScalars(checker, part, data);
}

// Poisoned if a part is.
const Expression* makeCompound(Checker& checker, const Type* type, Expressions parts, Span span) {
    if (anyPoisoned(parts)) return checker.nodes().poison(span);
    return checker.nodes().node(ExpressionKind::Compound, type, span, std::move(parts));
}

// ---- Array fields

// `"ab"` for the field `ubyte[4] tag` gives a, b, 0, 0. A text that fills the field has no terminator.
Expressions charactersOf(Checker& checker, const Field& field, const Expression* text) {
    if (text->type->length > field.type->length)
        checker.report().error(text->span, "the field " + inQuotes(field.name) + " has room for only " +
                                               counted(field.type->length, "character"));

    const auto& variable = text->symbol->as<Variable>();
    const auto isAbove127 = [](char byte) { return (byte & 0x80) != 0; };
    const Type* element = field.type->element;
    if (element->isSigned && std::ranges::any_of(variable.bytes, isAbove127))
        checker.report().error(text->span, "this text has a code above 127, which the signed bytes of " +
                                               inQuotes(field.name) + " cannot hold; make them ubytes");

    // A `str` variable gives what it holds by then. For data in the image, that is the text it was declared with.
    const bool isKnown = isConstantText(*text) || checker.context().needsConstant;
    Expressions characters;
    for (uint32_t i = 0; i < field.type->length; i++) {
        const bool isPadding = i >= text->type->length;
        if (isKnown || isPadding)
            characters.push_back(checker.nodes().integer(isPadding ? 0 : variable.bytes[i], element, text->span));
        else
            characters.push_back(coerce(checker, elementOfConstant(checker, text, i), element));
    }
    return characters;
}

// An array field takes a list or an array of its exact length, and an array of bytes takes a string too.
const Expression* checkArrayField(Checker& checker, const Field& field, const ast::Expression& written) {
    const Span span = written.span;
    const std::string subject = "the field " + inQuotes(field.name);
    if (written.kind == ast::ExpressionKind::Array && written.operands.empty())
        return makeCompound(checker, field.type, {}, span);
    if (isArrayLiteral(written)) {
        Expressions elements = checkArrayItems(checker, written, field.type, subject);
        if (elements.empty()) return checker.nodes().poison(span);
        return makeCompound(checker, field.type, std::move(elements), span);
    }

    const Expression* value = checkValue(checker, written);
    if (value->isError() || value->type == field.type) return value;
    if (!checker.canMakeValues(field.type->length, span)) return checker.nodes().poison(span);

    const Type* element = field.type->element;
    if (value->type->isString && element->isInteger() && element->scalarSize == 1)
        return makeCompound(checker, field.type, charactersOf(checker, field, value), span);

    // A variable that differs only in its layout is copied element by element.
    const bool hasSameElements = value->type->element == element && value->type->length == field.type->length;
    if (!hasSameElements || !value->is(ExpressionKind::Variable))
        return checker.fail(span, subject + " needs a list of " + name(*element) + ", or a " + name(*field.type));

    Expressions elements;
    for (uint32_t i = 0; i < field.type->length; i++) elements.push_back(elementOfConstant(checker, value, i));
    return makeCompound(checker, field.type, std::move(elements), span);
}

// ---- All fields

const Expression* checkField(Checker& checker, const Field& field, const ast::Expression& written) {
    if (field.type->is(TypeKind::Array)) return checkArrayField(checker, field, written);
    return convert(checker, checkArgument(checker, written, field.type), field.type);
}

// One item for each field, or none. Nothing after an error.
std::optional<ast::Expressions> itemsForFields(Checker& checker, const ast::Expression& literal, const Type* type) {
    if (!requireLayout(checker, type)) return std::nullopt;
    const size_t fieldCount = type->symbol->as<Struct>().fields.size();

    const bool isTyped = literal.kind == ast::ExpressionKind::StructLiteral;
    if (!isTyped && !isPlainList(literal)) {
        checker.report().error(literal.span,
                               "the struct " + name(*type) + " needs a plain list of its fields, or [] for all zeros");
        return std::nullopt;
    }

    // The parser marks `Point : [n for n in 1 to 2]`, whose one operand is the whole list.
    const ast::Expression* list =
        expandComprehension(checker, isTyped && literal.integer != 0 ? *literal.operands[0] : literal);
    if (list == nullptr) return std::nullopt;

    ast::Expressions items = listItems(checker, list->operands);
    if (items.empty() || items.size() == fieldCount) return items;
    checker.report().error(literal.span, "the struct " + name(*type) + " has " + counted(fieldCount, "field") +
                                             ", but this gives " + counted(items.size(), "value"));
    return std::nullopt;
}

}  // namespace

const Expression* checkStructValue(Checker& checker, const ast::Expression& literal, const Type* type) {
    const std::optional<ast::Expressions> items = itemsForFields(checker, literal, type);
    if (!items) return checker.nodes().poison(literal.span);

    const std::vector<Field>& fields = type->symbol->as<Struct>().fields;
    Expressions parts;
    for (size_t i = 0; i < items->size(); i++) parts.push_back(checkField(checker, fields[i], *(*items)[i]));
    return makeCompound(checker, type, std::move(parts), literal.span);
}

const Expression* checkStructLiteral(Checker& checker, const ast::Expression& literal, const Type* pointerType) {
    const Type* type = pointerType->element;
    const std::optional<ast::Expressions> items = itemsForFields(checker, literal, type);
    if (!items) return checker.nodes().poison(literal.span);

    const ScopedContext folding = checker.enter(checker.context().forConstant());
    const std::vector<Field>& fields = type->symbol->as<Struct>().fields;
    Variable& instance = checker.literals().newInstance(type, literal.span, checker.context().scope);
    for (size_t i = 0; i < items->size(); i++)
        appendScalars(checker, staticData(checker, checkField(checker, fields[i], *(*items)[i])), instance.data);

    NodeFactory& nodes = checker.nodes();
    return nodes.node(ExpressionKind::AddressOf, pointerType, literal.span, {nodes.variable(instance, literal.span)});
}

}  // namespace poly8::sema
