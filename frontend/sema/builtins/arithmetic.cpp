// The rules for `abs`, `sgn`, `sqrt`, `min`, `max`, `clamp`, `divmod` and `cmp`. The first three take an integer or a
// float, and the others only integers. Constant arguments are folded, except by the last two.
//
// Terms:
// - An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by its
//   *receiver*, the place that takes it; `finalize` tells it that type and gives the real node.
// - A *place* is an expression that can be assigned to.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
// - `call.make` gives the function's run-time node, and `call.folded` a constant that adapts to its neighbours if the
//   argument did. `widened` and `widenedArgument` finalize an open value in so many bytes.
#include <algorithm>
#include <cmath>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/builtins/rules.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/expressions.hpp"
#include "frontend/sema/expressions/operand_types.hpp"

namespace poly8::sema::rules {
namespace {

const Expression* toNumber(const BuiltinCall& call, const Expression* value) {
    return value->type->is(TypeKind::Float) ? value : toInteger(call.checker, value, call.role());
}

double realValue(const Expression& constant) {
    return constant.is(ExpressionKind::Real) ? constant.real : static_cast<double>(constant.integer);
}

// The result is unsigned, so that `abs` of the byte -128 is 128. Only that of a long is signed, for want of an unsigned
// type of its width.
const Expression* absoluteValueOf(const BuiltinCall& call, const Expression* argument) {
    const Expression* value = toNumber(call, argument);
    if (value->is(ExpressionKind::Real)) return call.nodes().real(std::abs(value->real), call.span, value->literal);
    // A run-time float, or a poisoned value, for which `make` gives poison.
    if (!value->type->isInteger()) return call.make(value->type, {value});

    const Type* type = call.types().unsignedInteger(value->type->scalarSize);
    if (value->isConstant()) return call.folded(std::abs(value->integer), type, value);

    // An unsigned value is its own result, and the cast only keeps that from being a place. That goes by the type
    // alone: `(w & 15) - 8` is a uword, although it may be assigned to a word.
    return value->type->isSigned ? call.make(type, {value}) : cast(call.checker, value, type, call.span);
}

void reportMixedTypes(const BuiltinCall& call, const Expressions& operands) {
    std::string list;
    for (const Expression* operand : operands) list += (list.empty() ? "" : " and ") + name(*operand->type);
    call.checker.report().error(call.span,
                                inQuotes(call.row.name) + " cannot be used on " + list + "; cast them to one type");
}

// Converts the arguments to one integer type, unless all are constants. False after an error.
bool unify(const BuiltinCall& call, Expressions& operands) {
    Checker& checker = call.checker;
    for (const Expression*& operand : operands) operand = toInteger(checker, operand, call.role());
    if (anyPoisoned(operands)) return false;
    if (allIntegerConstants(operands)) return true;

    // This is stricter than an operator, which reads a ubyte beside a byte as signed: `max` of those would turn 200
    // into -56. `cmp` only subtracts the bits, so it takes what an operator does.
    const Type* type = commonType(call.types(), operands);
    const auto keepsValue = [&](const Expression* operand) { return converts(checker, operand, type); };
    const bool isValid =
        type != nullptr && (call.row.builtin == Builtin::Compare || std::ranges::all_of(operands, keepsValue));
    if (!isValid) {
        reportMixedTypes(call, operands);
        return false;
    }

    for (const Expression*& operand : operands) operand = coerce(checker, operand, type);
    return true;
}

// The constant argument that `min`, `max` or `clamp` gives; of equal ones, the earliest. If a clamp's minimum lies
// above its maximum, the minimum wins, as at run time.
const Expression* chooseConstant(Builtin builtin, const Expressions& constants) {
    const auto isLower = [](const Expression* one, const Expression* other) { return one->integer < other->integer; };
    if (builtin == Builtin::Min) return std::min(constants[0], constants[1], isLower);
    if (builtin == Builtin::Max) return std::max(constants[0], constants[1], isLower);
    return std::max(std::min(constants[0], constants[2], isLower), constants[1], isLower);
}

const Expression* minMaxOrClampOf(const BuiltinCall& call, Expressions operands) {
    if (!unify(call, operands)) return call.nodes().poison(call.span);
    if (!allIntegerConstants(operands)) return call.make(operands[0]->type, operands);

    const Expression* chosen = chooseConstant(call.row.builtin, operands);
    return call.folded(chosen->integer, chosen->type, chosen);
}

// The smallest type that holds both, and is no narrower than either.
const Type* typeForConstants(const Types& types, const Expression& one, const Expression& other) {
    return smallestType(types, std::min(one.integer, other.integer), std::max(one.integer, other.integer),
                        std::max(one.type->scalarSize, other.type->scalarSize));
}

}  // namespace

// `abs` passes the width of its receiver on to an open argument, though not its sign: in
// `uword distance = abs(algo.sum(steps))` the sum is a word, since a uword could not be negative. So the result stays
// open too, and `finish` checks the call once the receiver is known.
const Expression* absoluteValue(const BuiltinCall& call) {
    Checker& checker = call.checker;
    const Expression* value = checkOpenValue(checker, *call.written[0]);
    // `onlySignIsOpen` means that the width is fixed already, as where the generic's argument was `w * w`. The receiver
    // then has nothing to pass on, and `{nullptr}` finalizes the value with no expected type.
    const bool widthIsOpen = isOpen(value) && !value->open->constraint.onlySignIsOpen;
    if (!widthIsOpen) return absoluteValueOf(call, finalize(checker, value, {nullptr}));

    const auto finish = [call, value](const Receivers& receivers) {
        const Type* receiver = firstOf(receivers);
        return absoluteValueOf(call, receiver != nullptr ? call.widened(value, receiver->scalarSize)
                                                         : finalize(call.checker, value, {nullptr}));
    };
    // The receiver may only widen the result that the call would have by itself.
    const Type* type = call.types().unsignedInteger(value->open->constraint.defaultType(call.types())->scalarSize);
    return leaveOpen(checker, {IntegerConstraint::wideningOf(*type), finish}, type, call.span);
}

// -1, 0 or 1. An open argument is calculated in a long, where it is least likely to wrap and so change its sign.
const Expression* sign(const BuiltinCall& call) {
    const Expression* value = toNumber(call, call.widenedArgument(4));
    const Type* byte = call.types().byte();
    if (!value->isConstant()) return call.make(byte, {value});

    const double number = realValue(*value);
    if (number == 0) return call.folded(0, byte, value);
    return call.folded(number < 0 ? -1 : 1, byte, value);
}

// The root of an integer is rounded down, and needs half as many bits. An open argument is calculated in a word, the
// widest whose root is still a ubyte.
const Expression* squareRoot(const BuiltinCall& call) {
    const Expression* value = toNumber(call, call.widenedArgument(2));
    if (value->isError()) return value;

    if (value->isConstant()) {
        const double number = realValue(*value);
        if (number < 0) return call.checker.fail(call.span, "a negative number has no square root");
        if (value->is(ExpressionKind::Real)) return call.nodes().real(std::sqrt(number), call.span, value->literal);
        return call.folded(static_cast<int64_t>(std::sqrt(number)), value);
    }

    const Type* type = value->type;
    if (type->is(TypeKind::Float)) return call.make(type, {value});
    if (type->is(TypeKind::Long)) return call.make(call.types().uword(), {value});

    // The conversion refuses a byte or a word, which may be negative.
    const Expression* operand = convert(call.checker, value, call.types().unsignedInteger(type->scalarSize));
    return call.make(call.types().ubyte(), {operand});
}

// The result is one of the arguments, so they share its receiver, as the operands of `+` do.
const Expression* minMaxOrClamp(const BuiltinCall& call) {
    const auto combine = [call](const Expressions& finalized) { return minMaxOrClampOf(call, finalized); };
    return combineOrLeaveOpen(call.checker, call.openArguments(), call.span, combine);
}

// Neither can become a constant: `divmod` has two results, and `cmp` only sets the status flags.
const Expression* divmodOrCompare(const BuiltinCall& call) {
    Expressions operands = call.adaptedArguments();
    if (!unify(call, operands)) return call.nodes().poison(call.span);
    if (call.row.builtin == Builtin::DivMod && operands[1]->isConstant() && operands[1]->integer == 0)
        return call.checker.fail(call.span, "division by zero");

    // `unify` leaves constants as they are, for the functions that fold them. These two need them in one type.
    if (allIntegerConstants(operands)) {
        const Type* type = typeForConstants(call.types(), *operands[0], *operands[1]);
        for (const Expression*& operand : operands) operand = coerce(call.checker, operand, type);
    }
    return call.make(call.types().none(), std::move(operands));
}

}  // namespace poly8::sema::rules
