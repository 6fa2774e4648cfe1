// The two arms are brought to one type. If both are members of one enum, or both literals, the result is a number that
// remembers this, so that it converts wherever each arm would: `state = if hit then State::HOP else State::WALK`.
//
// Terms. `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce`
// converts with no check. `finalize` tells an open value the type that its receiver expects, and gives the real node.
// `decay` turns an array into its address.
#include "frontend/sema/expressions/if_expressions.hpp"

#include <algorithm>

#include "frontend/sema/cases/literal_cases.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/evaluation.hpp"
#include "frontend/sema/declarations/enums.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/operand_types.hpp"

namespace poly8::sema {
namespace {

// Null if the arms have no type in common.
const Type* commonArmType(Checker& checker, const Expression* one, const Expression* other) {
    if (one->type == other->type) return one->type;

    // `if c then node else 0`, `if c then speed else 0.5` and `if c then state else State::HOP`
    const auto decides = [&](const Expression* arm, const Expression* rest) {
        const Type* type = arm->type;
        return (type->isAnyPointer() || type->is(TypeKind::Enum) || takesCases(*type)) && converts(checker, rest, type);
    };
    if (decides(one, other)) return one->type;
    if (decides(other, one)) return other->type;

    // Numbers meet as the operands of `+` do. But two constants are not combined, so the type must hold each as it is:
    // `if c then 200 else -1` is a word.
    one = plainInteger(checker, one);
    other = plainInteger(checker, other);
    if (!one->type->isNumber() || !other->type->isNumber()) return nullptr;
    if (!one->is(ExpressionKind::Integer) || !other->is(ExpressionKind::Integer))
        return commonType(checker.types, one, other);
    return typeForConstants(checker.types, *one, *other, std::max(one->type->scalarSize, other->type->scalarSize));
}

const Expression* toArm(Checker& checker, const Expression* arm, const Type* type) {
    if (takesCases(*type)) return convert(checker, arm, type);

    // A choice of literals may be bound for a case of `literal`, and then never becomes a float at run time.
    if (arm->choosesLiteral && !arm->isConstant() && arm->type != type)
        return checker.nodes().conversion(arm, type, arm->span);
    return coerce(checker, arm, type);
}

bool isConstantData(const Expression& place) {
    const Expression& root = rootOf(place);
    return root.is(ExpressionKind::Variable) && root.symbol->as<Variable>().isConstant;
}

// if true then a else b  ->  a. The conversion changes no value. It keeps the result from being a place, so that the
// program cannot assign to it or take its address, as it could not with a run-time condition.
Expression* chooseNow(Checker& checker, const Expression* chosen, Span span) {
    NodeFactory& nodes = checker.nodes();
    if (chosen->isConstant() || chosen->is(ExpressionKind::Compound)) return nodes.copy(chosen);
    if (chosen->type->isScalar()) return nodes.conversion(chosen, chosen->type, span);

    // No node converts a struct, so a variable stays behind a test that the optimizer removes.
    if (!chosen->isPlace() || isConstantData(*chosen)) return nodes.copy(chosen);
    return nodes.node(ExpressionKind::If, chosen->type, span, {nodes.boolean(true, span), chosen, chosen});
}

const Expression* makeIf(Checker& checker, const Expression* condition, const Expressions& arms, Span span) {
    NodeFactory& nodes = checker.nodes();
    const Expression* one = decay(checker, arms[0]);
    const Expression* other = decay(checker, arms[1]);
    if (condition->isError() || one->isError() || other->isError()) return nodes.poison(span);

    const Type* type = commonArmType(checker, one, other);
    if (type == nullptr || (!type->isScalar() && !type->is(TypeKind::Struct)))
        return checker.fail(span, "the values of this if-expression, " + name(*one->type) + " and " +
                                      name(*other->type) + ", have no common type");

    const Expressions operands = {condition, toArm(checker, one, type), toArm(checker, other, type)};
    if (anyPoisoned(operands)) return nodes.poison(span);

    Expression* made = condition->isConstant() ? chooseNow(checker, operands[condition->integer != 0 ? 1 : 2], span)
                                               : nodes.node(ExpressionKind::If, type, span, operands);
    made->memberOf = one->memberOf == other->memberOf ? one->memberOf : nullptr;
    made->choosesLiteral = countsAsLiteral(*one) && countsAsLiteral(*other);
    return made;
}

// Where a constant is needed, only the arm that is taken may run. If the other is dropped, the taken one stands for
// both.
Expressions checkDecidedArms(Checker& checker, const ast::Expression& written, bool holds, const Type* wanted) {
    const ast::Expression& takenArm = *written.operands[holds ? 1 : 2];
    const ast::Expression& unusedArm = *written.operands[holds ? 2 : 1];
    const auto typeBeside = [&](const Expression* other) {
        return other != nullptr && other->type->is(TypeKind::Struct) ? other->type : wanted;
    };

    // A list is checked last, since it takes the type of a struct in the other arm.
    const Expression* taken = isListOrChoiceOfLists(takenArm) ? nullptr : checkOpenValue(checker, takenArm, wanted);
    const Expression* unused = checkUnusedOperand(checker, unusedArm, typeBeside(taken));
    if (taken == nullptr) taken = checkOpenValue(checker, takenArm, typeBeside(unused));
    if (unused == nullptr) unused = taken = finalize(checker, taken, {wanted});
    return holds ? Expressions{taken, unused} : Expressions{unused, taken};
}

}  // namespace

const Expression* checkIfExpression(Checker& checker, const ast::Expression& written, const Type* wanted) {
    const Expression* condition = checkCondition(checker, *written.operands[0]);
    Expressions arms = checker.context().needsConstant && condition->isConstant()
                           ? checkDecidedArms(checker, written, condition->integer != 0, wanted)
                           : checkAlike(checker, std::span(written.operands).subspan(1), wanted);

    // Unlike operands, the arms are never combined. So an open one takes the receiver's type even if the other arm is
    // narrower: `uword w = if c then factorial(6) else n`. Likewise for a literal that only a ulong reads as positive.
    if (wanted != nullptr)
        for (const Expression*& arm : arms) arm = besideUlong(checker, finalize(checker, arm, {wanted}), *wanted);

    const auto combine = [&checker, &written, condition](const Expressions& finalized) {
        return makeIf(checker, condition, finalized, written.span);
    };
    return combineOrLeaveOpen(checker, arms, written.span, combine);
}

}  // namespace poly8::sema
