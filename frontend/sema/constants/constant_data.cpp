// A struct variable's `data` is one Compound, and an array's has a value for each element. So a part is found by going
// down from there, one field or index at a time, without copying what lies beside it.
//
// Terms:
// - A *static* value is a constant, or an address that is fixed once the program is laid out, so it can be data in the
//   image. A Compound of such values is static too.
// - A *poisoned* expression has the error type: its mistake has been reported, and must cause no second message.
#include "frontend/sema/constants/constant_data.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_expressions.hpp"
#include "frontend/sema/constants/text.hpp"

namespace poly8::sema {
namespace {

const Variable* constantVariable(const Expression& value) {
    if (!value.is(ExpressionKind::Variable) || !value.symbol->as<Variable>().isConstant) return nullptr;
    return &value.symbol->as<Variable>();
}

const Expression* zeroOf(NodeFactory& nodes, const Type* type, Span span) {
    if (!type->isScalar()) return nodes.node(ExpressionKind::Compound, type, span);
    if (type->base()->is(TypeKind::Float)) return nodes.node(ExpressionKind::Real, type, span);
    return nodes.integer(0, type, span);
}

// Element number `position` of a constant array or string. A struct is its own element 0.
const Expression* initialValue(Checker& checker, const Variable& data, size_t position, Span span) {
    if (data.resolution != Progress::Done)
        return checker.fail(span, inQuotes(data.name) + " is needed to work out its own value");
    if (data.type->isString) return checker.nodes().integer(data.bytes[position], data.type->element, span);

    // Values are missing only after an error in the declaration.
    return position < data.data.size() ? data.data[position] : checker.nodes().poison(span);
}

// What an expression is known to hold; null if that takes the running program, or if it is a whole array variable.
const Expression* contentsOf(Checker& checker, const Expression& value) {
    if (value.is(ExpressionKind::Compound)) return isStatic(value) ? &value : nullptr;
    if (const Variable* data = constantVariable(value))
        return value.type->is(TypeKind::Struct) ? initialValue(checker, *data, 0, value.span) : nullptr;

    const bool isKnownElement = value.is(ExpressionKind::Element) && value.operands[1]->isConstant();
    if (!isKnownElement && !value.is(ExpressionKind::Field)) return nullptr;
    const auto position = static_cast<size_t>(isKnownElement ? value.operands[1]->integer : value.integer);

    const Variable* array = isKnownElement ? constantVariable(*value.operands[0]) : nullptr;
    if (array != nullptr) return initialValue(checker, *array, position, value.span);

    const Expression* whole = contentsOf(checker, *value.operands[0]);
    if (whole == nullptr || whole->isError()) return whole;
    return whole->operands.empty() ? zeroOf(checker.nodes(), value.type, value.span) : whole->operands[position];
}

// The contents stand where `read` does, and have its type as their own, however the declaration spelled them.
const Expression* inPlaceOf(Checker& checker, const Expression& read, const Expression* contents) {
    Expression* use = checker.nodes().copy(contents);
    use->span = read.span;
    use->literal = Literal::No;
    use->hasEitherSign = false;
    use->isDeclaredLong = false;
    use->memberOf = nullptr;
    use->readOnlyAs = constantVariable(rootOf(read));
    return use;
}

// Applies `change` to each operand of a Compound. It is poisoned if any of the results is.
const Expression* withParts(Checker& checker, const Expression* compound,
                            const Expression* (*change)(Checker&, const Expression*)) {
    Expressions parts;
    for (const Expression* part : compound->operands) parts.push_back(change(checker, part));
    if (anyPoisoned(parts)) return checker.nodes().poison(compound->span);
    if (parts == compound->operands) return compound;
    return checker.nodes().node(ExpressionKind::Compound, compound->type, compound->span, std::move(parts));
}

}  // namespace

const Expression* foldConstantPart(Checker& checker, const Expression* value) {
    const Expression* contents = value->type->isScalar() ? contentsOf(checker, *value) : nullptr;
    return contents != nullptr ? inPlaceOf(checker, *value, contents) : value;
}

const Expression* foldConstantData(Checker& checker, const Expression* value) {
    if (value->is(ExpressionKind::Compound)) return withParts(checker, value, foldConstantData);
    if (const Expression* contents = contentsOf(checker, *value)) return inPlaceOf(checker, *value, contents);
    if (constantVariable(*value) == nullptr) return value;

    // What is left is a whole array.
    if (!checker.canMakeValues(value->type->length, value->span)) return checker.nodes().poison(value->span);
    Expressions elements;
    for (uint32_t i = 0; i < value->type->length; i++) elements.push_back(elementOfConstant(checker, value, i));
    if (anyPoisoned(elements)) return checker.nodes().poison(value->span);
    return checker.nodes().node(ExpressionKind::Compound, value->type, value->span, std::move(elements));
}

const Expression* staticData(Checker& checker, const Expression* value) {
    if (!value->type->isScalar() && !value->is(ExpressionKind::Compound)) value = foldConstantData(checker, value);
    return value->is(ExpressionKind::Compound) ? withParts(checker, value, staticData) : staticValue(checker, value);
}

const Expression* withOwnTexts(Checker& checker, const Expression* value, bool areConstant) {
    if (isStringLiteral(*value)) {
        Variable& copy =
            checker.literals().newCopyOfString(value->symbol->as<Variable>(), value->span, checker.context().scope);
        copy.isConstant = areConstant;
        return checker.nodes().variable(copy, value->span);
    }
    const bool mayHoldText = value->is(ExpressionKind::Convert) || value->is(ExpressionKind::AddressOf) ||
                             value->is(ExpressionKind::Compound);
    if (!mayHoldText) return value;

    Expressions operands = value->operands;
    for (const Expression*& operand : operands) operand = withOwnTexts(checker, operand, areConstant);
    if (operands == value->operands) return value;

    Expression* rebuilt = checker.nodes().copy(value);
    rebuilt->operands = std::move(operands);
    return rebuilt;
}

bool isConstantText(const Expression& value) {
    return isStringLiteral(value) || (value.type->isString && constantVariable(value) != nullptr);
}

const Expression* elementOfConstant(Checker& checker, const Expression* array, uint32_t position) {
    NodeFactory& nodes = checker.nodes();
    const Expression* index = nodes.literal(position, array->span);
    return foldConstantData(checker,
                            nodes.node(ExpressionKind::Element, array->type->element, array->span, {array, index}));
}

}  // namespace poly8::sema
