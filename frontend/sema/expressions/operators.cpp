// Checks an operator's operands, decides whether they wait for the result's receiver, and applies it. The prefix
// operators are defined here. The binary ones are in binary_operations.cpp, which also serves `+=` and its kin; this
// file adds what holds only for an operator that stands in an expression.
//
// Terms:
// - An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by its
//   *receiver*, the place that takes it; `finalize` tells it that type and gives the real node.
// - A *literal* is a constant whose type the program did not choose, so it can take that of its neighbour. `Literal` is
//   Plain for `2`, Wide for `$0002` (at least a word), Untyped for a `const` without a type (always the smallest type
//   for its value), and No for all else.
// - `hasEitherSign` marks a result such as `w & 15`, which may be assigned without a cast to both the signed and the
//   unsigned type of its width.
// - A *case* is a sub that the program declares to define an operator or an overload for one type.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
// - `combineOrLeaveOpen` applies an operator at once, or, if its result is open too, when that is finalized.
#include "frontend/sema/expressions/operators.hpp"

#include <fmt/core.h>

#include <cstdlib>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/conditions/configuration.hpp"
#include "frontend/sema/constants/evaluation.hpp"
#include "frontend/sema/expressions/binary_operations.hpp"
#include "frontend/sema/expressions/containment.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/operand_types.hpp"
#include "frontend/sema/expressions/places.hpp"
#include "frontend/sema/warnings/arithmetic.hpp"

namespace poly8::sema {
namespace {

// ---- Prefix operators

// `-x` needs a signed type, or one with a case for it.
const Expression* negate(Checker& checker, const Expression* operand, Span span) {
    const Type* type = operand->type;
    if (takesCases(*type)) return negateByCase(checker, operand, span);
    if (!type->isNumber()) return checker.fail(span, "'-' cannot be used on " + name(*type));

    // A constant takes whatever type its negative needs. That is also how `-5` is written.
    if (operand->is(ExpressionKind::Real)) return checker.nodes().real(-operand->real, span, operand->literal);
    if (operand->is(ExpressionKind::Integer)) {
        const int64_t negative = -operand->integer;
        if (negative >= INT32_MIN) return foldedInteger(checker, negative, *operand, *operand, span);
        return checker.fail(span, fmt::format("{0} is too low for a long; write {0}.0 for a float", negative));
    }

    // An unsigned value will do only if it converts to the signed type of its width, as `w & 15` does.
    if (type->isInteger() && !type->isSigned) {
        const Type* signedType = checker.types.signedInteger(type->scalarSize);
        if (!converts(checker, operand, signedType))
            return checker.fail(
                span, "'-' cannot be used on the unsigned type " + name(*type) + "; cast it to " + name(*signedType));
        operand = coerce(checker, operand, signedType);
    }
    return checker.nodes().unary(Operator::Negate, operand, span);
}

// `const MASK = 4` has no width, so `~MASK` has every higher bit set: it is -5, and clears one bit of a byte or of a
// word alike. As a pattern of bits, it converts to either sign. For MASK = 128 it is the word -129, which
// `narrowsAsMask` lets stand for a byte too.
const Expression* invertUntyped(Checker& checker, const Expression& constant, Span span) {
    Expression* folded = foldedInteger(checker, ~constant.integer, constant, constant, span);
    folded->hasEitherSign = true;
    return folded;
}

// `~x` has the unsigned type of x's width, so `~1` is 254. The inverse of a signed value may also be assigned back to
// it.
const Expression* invert(Checker& checker, const Expression* written, Span span) {
    const Expression* operand = toInteger(checker, written, "the operand of '~'");
    if (operand->isError()) return operand;
    const Type* type = unsignedForm(checker.types, operand->type);

    if (!operand->isConstant()) {
        Expression* made = checker.nodes().unary(Operator::Invert, coerce(checker, operand, type), span);
        // Only the operand's type counts, and not its own mark, so `w = ~(w & 15)` needs a cast.
        made->hasEitherSign = operand->type->isSigned;
        return made;
    }
    if (operand->literal == Literal::Untyped) return invertUntyped(checker, *operand, span);

    Expression* folded = foldedInteger(checker, wrap(~operand->integer, *type), *operand, *operand, span);
    folded->isAlsoUlong = folded->literal != Literal::No && folded->integer < 0;
    return folded;
}

// `not` takes a bool. As in Prog8 an integer constant will do too, for the sake of `if not DEBUG`.
const Expression* checkNot(Checker& checker, const ast::Expression& written, Span span) {
    const Expression* operand = checkValue(checker, written);
    if (operand->isConstant() && operand->type->isInteger())
        return checker.nodes().boolean(operand->integer == 0, span);

    operand = toCondition(checker, operand);
    return operand->isError() ? checker.nodes().poison(span) : checker.nodes().logicalNot(operand, span);
}

const Expression* applyPrefix(Checker& checker, Operator op, const Expression* written, Span span) {
    if (written->isError()) return checker.nodes().poison(span);
    const Expression* operand = plainInteger(checker, written);
    if (op == Operator::Negate) return negate(checker, operand, span);
    if (op == Operator::Invert) return invert(checker, operand, span);

    // `+x` is x.
    return operand->type->isNumber() ? operand : checker.fail(span, "'+' cannot be used on " + name(*operand->type));
}

// ---- Binary operators

// (x + 200) + 100  ->  x + 300,   (x - 201) + 300  ->  x + 99,   (x * 100) * 3  ->  x * 300
//
// This is no optimization, but part of the language: Prog8 joins neighbouring constants before it types an expression,
// so with `ubyte x = 200` the first sum is 500, and does not wrap. It is done only where it widens the calculation,
// since otherwise the result is the same. Null if it does not apply.
const Expression* regroupConstants(Checker& checker, Operator op, const Expression* inner, const Expression* outer,
                                   Span span) {
    const bool innerIsOperation = inner->is(ExpressionKind::Binary) && inner->type->isInteger();
    const bool outerIsConstant = outer->is(ExpressionKind::Integer) && outer->type->isInteger();
    if (!innerIsOperation || !outerIsConstant) return nullptr;

    const bool isSum = isAdditive(op) && isAdditive(inner->op);
    const bool isProduct = op == Operator::Multiply && inner->op == Operator::Multiply;
    if (!isSum && !isProduct) return nullptr;

    // The inner constant may be on either side, except in `200 - x`, where x is not added.
    const Expression* rest = inner->operands[0];
    const Expression* innerConstant = inner->operands[1];
    if (rest->isConstant() && inner->op != Operator::Subtract) std::swap(rest, innerConstant);
    if (!innerConstant->isConstant()) return nullptr;

    // A negative total is subtracted, so that an unsigned x stays unsigned.
    const int64_t innerValue = inner->op == Operator::Subtract ? -innerConstant->integer : innerConstant->integer;

    // `calculate` applies the outer operator: the total is inner + outer, inner - outer or inner * outer.
    const int64_t total = calculate(op, innerValue, outer->integer);
    const int64_t amount = isSum ? std::abs(total) : total;
    const Operator sumOp = total < 0 ? Operator::Subtract : Operator::Add;

    // The joined constant gets the smallest type for its value, but no narrower than the outer constant, so that one
    // which the program has made wide, such as `$0002`, keeps its width. If that does not widen the inner operation,
    // the expression is left as it was written.
    const Type* type = smallestType(checker.types, amount, amount, outer->type->scalarSize);
    const bool outerIsUlong = outer->type->is(TypeKind::Ulong);
    if (type->scalarSize == 4) type = outerIsUlong ? outer->type : checker.types.longInteger();
    if (type->scalarSize <= inner->type->scalarSize) return nullptr;

    // Regrouping must not turn a valid expression into an error, as `(b * 100) * 100` would become for a byte b.
    const Expression* joined = checker.nodes().integer(amount, type, outer->span);
    if (commonType(checker.types, rest, joined) == nullptr) return nullptr;
    return applyBinary(checker, isSum ? sumOp : op, rest, joined, span);
}

const Expression* applyWrittenBinary(Checker& checker, const ast::Expression& written, const Expression* left,
                                     const Expression* right) {
    const Operator op = written.op;
    const Span span = written.span;

    // The outer constant may be on the left too, `100 + (x + 200)`, unless the inner operation is subtracted from it.
    if (const Expression* regrouped = regroupConstants(checker, op, left, right, span)) return regrouped;
    if (op != Operator::Subtract)
        if (const Expression* regrouped = regroupConstants(checker, op, right, left, span)) return regrouped;

    const Expression* made = applyBinary(checker, op, left, right, span);

    // For `ub << 8` or `ub >= 0`, whose result the type of `ub` decides, whatever its value.
    if (!made->isError()) warnIfTypeDecidesResult(checker, op, left, right, span);
    return made;
}

// What stands beside a distinct type or a struct may take its type from that one's cases, so it is checked second.
Expressions checkOperands(Checker& checker, const ast::Expression& written) {
    const size_t first = isListOrChoiceOfLists(*written.operands[0]) ? 1 : 0;
    const size_t second = 1 - first;
    const auto sideOf = [](size_t index) { return index == 0 ? OperandSide::Left : OperandSide::Right; };

    Expressions operands(2);
    operands[first] = checkOpenValue(checker, *written.operands[first]);
    const Type* wanted = isListOrChoiceOfLists(*written.operands[second])
                             ? structBeside(checker, written.op, *operands[first]->type, sideOf(first))
                             : nullptr;
    operands[second] = checkOpenValue(checker, *written.operands[second], wanted);

    for (const size_t i : {0, 1})
        operands[i] = finalizeBeside(checker, written.op, operands[i], *operands[1 - i]->type, sideOf(1 - i));
    return operands;
}

// The count has no say in the type of a shift, and the shift's receiver none in the count's. So only the left operand
// may stay open.
const Expression* checkShift(Checker& checker, const ast::Expression& written) {
    const Expressions operands = checkOperands(checker, written);
    const Expression* shifted = operands[0];
    const Expression* count = finalize(checker, operands[1], {nullptr});

    const auto combine = [&checker, &written, count](const Expressions& finalized) {
        return applyWrittenBinary(checker, written, finalized[0], count);
    };
    return combineOrLeaveOpen(checker, {shifted}, written.span, combine);
}

// Where a constant is needed, the right operand of `and` or `or` runs only if the left one leaves the answer open.
const Expression* checkConstantLogic(Checker& checker, const ast::Expression& written) {
    const Expression* left = checkValue(checker, *written.operands[0]);
    const bool decides = left->isConstant() && (left->integer != 0) == (written.op == Operator::Or);
    const Expression* right = decides ? checkUnusedOperand(checker, *written.operands[1], nullptr)
                                      : checkValue(checker, *written.operands[1]);
    return applyWrittenBinary(checker, written, left, right != nullptr ? right : left);
}

}  // namespace

const Expression* checkPrefix(Checker& checker, const ast::Expression& written, const Type* wanted) {
    const Operator op = written.op;
    const Span span = written.span;
    if (isAddressOperator(op)) return checkAddressOf(checker, written);

    // -2147483648 is a long, although 2147483648 alone is too large for one.
    const ast::Expression& inner = *written.operands[0];
    const bool isNegativeNumber = op == Operator::Negate && inner.kind == ast::ExpressionKind::Integer;
    if (isNegativeNumber && -inner.integer == INT32_MIN) return checker.nodes().literal(INT32_MIN, span);
    if (op == Operator::Not) return checkNot(checker, inner, span);

    const Expression* operand = checkOpenValue(checker, inner, isNegativeNumber ? wanted : nullptr);
    const auto combine = [&checker, op, span](const Expressions& finalized) {
        return applyPrefix(checker, op, finalized[0], span);
    };
    return combineOrLeaveOpen(checker, {operand}, span, combine);
}

const Expression* checkBinary(Checker& checker, const ast::Expression& written) {
    const Operator op = written.op;
    if (isShift(op)) return checkShift(checker, written);
    if (const Expression* known = compareKnownTexts(checker, written)) return known;
    if (op == Operator::In) return checkContainment(checker, written);
    if (op == Operator::NotIn) {
        const Expression* contained = checkContainment(checker, written);
        return contained->isError() ? contained : checker.nodes().logicalNot(contained, written.span);
    }

    const bool shortCircuits = op == Operator::And || op == Operator::Or;
    if (shortCircuits && checker.context().needsConstant) return checkConstantLogic(checker, written);

    const Expressions operands = checkOperands(checker, written);
    const auto combine = [&checker, &written](const Expressions& finalized) {
        return applyWrittenBinary(checker, written, finalized[0], finalized[1]);
    };

    // The receiver of a bool says nothing about the operands.
    if (isComparison(op) || isLogical(op)) return combine(finalizeTogether(checker, operands));
    return combineOrLeaveOpen(checker, operands, written.span, combine);
}

}  // namespace poly8::sema
