// An instance's data is one flat list of scalars in the order of memory, so an array field adds one for each element.
//
// Terms:
// - A *static* value is a constant, or an address that is fixed once the program is laid out, so it can be data in the
//   image.
// - In the context `forConstant`, calls of the library's pure subs are folded too.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
#include "frontend/sema/constants/struct_literals.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/array_literals.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/constants/text.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/expressions/comparisons_in_lists.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"

namespace poly8::sema {
namespace {

// Equal string literals share their bytes. But programs write to an instance's text through the field, as in
// `strings.copy(input, player.name)`, so there a literal, or the address of one, is replaced by a copy.
const Expression* withOwnText(Checker& checker, const Expression* value) {
    if (isStringLiteral(*value)) {
        Variable& copy =
            checker.literals().newCopyOfString(value->symbol->as<Variable>(), value->span, checker.context().scope);
        return checker.nodes().variable(copy, value->span);
    }
    if (!value->is(ExpressionKind::Convert) && !value->is(ExpressionKind::AddressOf)) return value;

    const Expression* operand = withOwnText(checker, value->operands[0]);
    if (operand == value->operands[0]) return value;
    Expression* rebuilt = checker.nodes().copy(value);
    rebuilt->operands[0] = operand;
    return rebuilt;
}

// `"ab"` for the field `ubyte[4] tag` gives a, b, 0, 0. A text that fills the field has no terminator.
void appendCharacters(Checker& checker, const Field& field, const Expression& text, Expressions& data) {
    if (text.type->length > field.type->length)
        checker.report().error(text.span, "the field " + inQuotes(field.name) + " has room for only " +
                                              counted(field.type->length, "character"));

    // A `str` variable will do too, and gives the text that it was declared with.
    const std::string& bytes = text.symbol->as<Variable>().bytes;
    const auto isAbove127 = [](char byte) { return (byte & 0x80) != 0; };
    if (field.type->element->isSigned && std::ranges::any_of(bytes, isAbove127))
        checker.report().error(text.span, "this text has a code above 127, which the signed bytes of " +
                                              inQuotes(field.name) + " cannot hold; make them ubytes");

    for (size_t i = 0; i < field.type->length; i++)
        data.push_back(checker.nodes().integer(i < bytes.size() ? bytes[i] : 0, field.type->element, text.span));
}

void appendElements(Checker& checker, const Field& field, const ast::Expression& list, Expressions& data) {
    const Expressions values = checkElements(checker, list, field.type->element).values;
    if (values.size() != field.type->length)
        checker.report().error(list.span, "the field " + inQuotes(field.name) + " has " +
                                              counted(field.type->length, "element") + ", but this gives " +
                                              counted(values.size(), "value"));

    for (const Expression* value : values) data.push_back(withOwnText(checker, value));
}

// An array field takes a list of its exact length, and an array of bytes takes a string too.
void appendArrayField(Checker& checker, const Field& field, const ast::Expression& written, Expressions& data) {
    if (isArrayLiteral(written)) return appendElements(checker, field, written, data);

    const Type* element = field.type->element;
    const Expression* value = checkValue(checker, written);
    if (value->type->isString && element->isInteger() && element->scalarSize == 1)
        appendCharacters(checker, field, *value, data);
    else if (!value->isError())
        checker.report().error(written.span,
                               "the field " + inQuotes(field.name) + " needs a list of " + name(*element));
}

void appendScalarField(Checker& checker, const Field& field, const ast::Expression& written, Expressions& data) {
    const Expression* value = withOwnText(checker, checkArgument(checker, written, field.type));
    data.push_back(staticValue(checker, convert(checker, value, field.type)));
}

}  // namespace

const Expression* checkStructLiteral(Checker& checker, const ast::Expression& literal, const Type* pointerType) {
    const Type* type = pointerType->element;
    requireLayout(checker, type);
    const std::vector<Field>& fields = type->symbol->as<Struct>().fields;

    // A literal gives all of the fields or none.
    const ast::Expressions items = listItems(checker, literal.operands);
    if (!items.empty() && items.size() != fields.size())
        return checker.fail(literal.span, "the struct " + name(*type) + " has " + counted(fields.size(), "field") +
                                              ", but this gives " + counted(items.size(), "value"));

    const ScopedContext folding = checker.enter(checker.context().forConstant());
    Variable& instance = checker.literals().newInstance(type, literal.span, checker.context().scope);
    for (size_t i = 0; i < items.size(); i++) {
        if (fields[i].type->is(TypeKind::Array))
            appendArrayField(checker, fields[i], *items[i], instance.data);
        else
            appendScalarField(checker, fields[i], *items[i], instance.data);
    }

    NodeFactory& nodes = checker.nodes();
    return nodes.node(ExpressionKind::AddressOf, pointerType, literal.span, {nodes.variable(instance, literal.span)});
}

}  // namespace poly8::sema
