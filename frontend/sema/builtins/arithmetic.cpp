// The rules for `abs`, `sgn`, `sqrt`, `min`, `max`, `clamp`, `divmod` and `cmp`. The last two take only integers, and
// the others floats too. Constant arguments are folded, except by the last two. cases/ordered_types.hpp has `abs`,
// `min`, `max` and `clamp` for distinct types and structs.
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
#include "frontend/sema/cases/literal_cases.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/cases/ordered_types.hpp"
#include "frontend/sema/declarations/enums.hpp"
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

// The result is unsigned, so that `abs` of the byte -128 is 128. Only that of a long is signed, as in Prog8.
const Expression* absoluteValueOf(const BuiltinCall& call, const Expression* argument) {
    if (takesCases(*argument->type)) return absoluteByCases(call.checker, argument, call.span);

    const Expression* value = toNumber(call, argument);
    if (value->is(ExpressionKind::Real)) return call.nodes().real(std::abs(value->real), call.span, value->literal);
    // A run-time float, or a poisoned value, for which `make` gives poison.
    if (!value->type->isInteger()) return call.make(value->type, {value});

    const Type* type = unsignedForm(call.types(), value->type);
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

    for (const Expression*& operand : operands)
        for (const Expression* other : operands) operand = besideUlong(checker, operand, *other->type);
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
    const auto isLower = [](const Expression* one, const Expression* other) {
        return realValue(*one) < realValue(*other);
    };
    if (builtin == Builtin::Min) return std::min(constants[0], constants[1], isLower);
    if (builtin == Builtin::Max) return std::max(constants[0], constants[1], isLower);
    return std::max(std::min(constants[0], constants[2], isLower), constants[1], isLower);
}

const Expression* chooseInteger(const BuiltinCall& call, Expressions operands) {
    if (!unify(call, operands)) return call.nodes().poison(call.span);
    if (!allIntegerConstants(operands)) return call.make(operands[0]->type, operands);

    const Expression* chosen = chooseConstant(call.row.builtin, operands);
    return call.folded(chosen->integer, chosen->type, chosen);
}

const Expression* chooseFloat(const BuiltinCall& call, const Expressions& operands) {
    const auto isNumber = [](const Expression* each) { return each->isConstant() && each->type->isNumber(); };
    if (!std::ranges::all_of(operands, isNumber))
        return chooseByOrder(call.checker, call.row.builtin, call.types().real(), operands, call.span);

    const bool areLiterals =
        std::ranges::all_of(operands, [](const Expression* each) { return countsAsLiteral(*each); });
    return call.nodes().real(realValue(*chooseConstant(call.row.builtin, operands)), call.span,
                             areLiterals ? Literal::Plain : Literal::No);
}

const Expression* minMaxOrClampOf(const BuiltinCall& call, const Expressions& operands) {
    Checker& checker = call.checker;
    if (anyPoisoned(operands)) return call.nodes().poison(call.span);

    for (const Expression* operand : operands)
        if (takesCases(*operand->type))
            return chooseByOrder(checker, call.row.builtin, operand->type, operands, call.span);

    // A whole constant such as 2.0 serves as an integer.
    for (const Expression* operand : operands)
        if (operand->type->is(TypeKind::Float) && !converts(checker, operand, call.types().longInteger()))
            return chooseFloat(call, operands);

    // The result is one of the arguments, so it belongs to their enum if they all do.
    const Type* enumeration = nullptr;
    for (const Expression* operand : operands) {
        for (const Expression* other : operands)
            if (!requireSameEnum(checker, *operand, *other, call.span)) return call.nodes().poison(call.span);
        if (operand->type->is(TypeKind::Enum)) enumeration = operand->type;
    }
    const auto belongs = [&](const Expression* operand) { return enumOf(*operand) == enumeration; };
    const Expression* chosen = chooseInteger(call, operands);
    return enumeration != nullptr && std::ranges::all_of(operands, belongs) ? coerce(checker, chosen, enumeration)
                                                                            : chosen;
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
    const Type* type = unsignedForm(call.types(), value->open->constraint.defaultType(call.types()));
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
    if (type->scalarSize == 4) return call.make(call.types().uword(), {value});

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
        const uint32_t size = std::max(operands[0]->type->scalarSize, operands[1]->type->scalarSize);
        const Type* type = typeForConstants(call.types(), *operands[0], *operands[1], size);
        if (type == nullptr) {
            reportMixedTypes(call, operands);
            return call.nodes().poison(call.span);
        }
        for (const Expression*& operand : operands) operand = coerce(call.checker, operand, type);
    }
    return call.make(call.types().none(), std::move(operands));
}

}  // namespace poly8::sema::rules
