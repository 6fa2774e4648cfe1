// An operand *adapts* if it is open or an integer literal, for then it can take the type of whatever stands beside it.
// An operation whose operands all adapt hands its own receiver down to them.
//
// Terms. A *literal* is a constant whose type the program did not choose, so it can take that of its neighbour.
// `Literal` is Plain for `2`, Wide for `$0002` (at least a word), Untyped for a `const` without a type (always the
// smallest type for its value), and No for all else.
#include "frontend/sema/expressions/open_values.hpp"

#include <algorithm>
#include <utility>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

bool adapts(const Expression* value) {
    return isOpen(value) || (value->is(ExpressionKind::Integer) && value->literal != Literal::No);
}

// What operands that all adapt ask of their common type. As an operand, a literal is as wide as its type: `300 / 2`
// still makes a sum a word. `ofLiteral` alone goes by the value, 150, so the width is added here.
IntegerConstraint jointConstraint(const Expressions& operands) {
    IntegerConstraint joint;
    for (const Expression* operand : operands) {
        joint.add(isOpen(operand) ? operand->open->constraint : IntegerConstraint::ofLiteral(*operand));
        joint.size = std::max(joint.size, operand->type->scalarSize);
    }
    return joint;
}

// The widest type among the operands that do not adapt, or null if all do.
const Type* widestOwnType(const Expressions& operands) {
    const Type* widest = nullptr;
    for (const Expression* operand : operands) {
        if (adapts(operand)) continue;
        if (widest == nullptr || operand->type->scalarSize > widest->scalarSize) widest = operand->type;
    }
    return widest != nullptr && widest->is(TypeKind::Enum) ? widest->base() : widest;
}

// The integer type in which a value for this receiver is calculated; null if the receiver says nothing of it.
const Type* integerTypeFor(const Types& types, const Type* receiver) {
    // An enum meets no constraint, but a generic's `R = T` may give one.
    if (receiver == nullptr || receiver->isInteger() || receiver->is(TypeKind::Enum)) return receiver;

    // A float has room for every integer. But the calculation stays one on integers, or `/` would change its meaning.
    if (receiver->is(TypeKind::Float)) return types.longInteger();

    // Beside a pointer or an array, the value is an offset.
    return receiver->isAnyPointer() || receiver->isAnyArray() ? types.addressInteger() : nullptr;
}

}  // namespace

// The range takes in 0, as that of the empty constraint does. Every integer type holds 0, so this excludes none.
IntegerConstraint IntegerConstraint::ofLiteral(const Expression& literal) {
    return {.lowest = std::min<int64_t>(literal.integer, 0),
            .highest = std::max<int64_t>(literal.integer, 0),
            .size = literal.literal == Literal::Wide ? 2U : 1U,
            .excludesUlong = literal.integer < 0 && !literal.isAlsoUlong};
}

IntegerConstraint IntegerConstraint::wideningOf(const Type& integer) {
    return {.lowest = lowestValue(integer),
            .highest = highestValue(integer),
            .size = integer.scalarSize,
            .excludesUlong = integer.isSigned};
}

void IntegerConstraint::add(const IntegerConstraint& other) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
    size = std::max(size, other.size);
    onlySignIsOpen |= other.onlySignIsOpen;
    excludesUlong |= other.excludesUlong;
    if (other.preferred != nullptr) preferred = other.preferred;
}

bool IntegerConstraint::isMetBy(const Type* type) const {
    if (type == nullptr || !type->isInteger()) return false;

    const bool hasSize = onlySignIsOpen ? type->scalarSize == size : type->scalarSize >= size;
    if (type->is(TypeKind::Ulong)) return hasSize && !excludesUlong;
    return hasSize && fits(lowest, *type) && fits(highest, *type);
}

const Type* IntegerConstraint::defaultType(const Types& types) const {
    if (isMetBy(preferred)) return preferred;
    if (highest > INT32_MAX && isMetBy(types.ulong())) return types.ulong();
    if (onlySignIsOpen) return types.integer(size, /*isSigned=*/lowest < 0);
    return smallestType(types, lowest, highest, size);
}

// The placeholder has the kind Error, so that no rule takes it for a constant or a variable. `isError()` tests a node's
// type and not its kind, so the placeholder does not count as a mistake.
const Expression* leaveOpen(Checker& checker, OpenValue open, const Type* type, Span span) {
    Expression* placeholder = checker.nodes().node(ExpressionKind::Error, type, span);
    placeholder->open = checker.arena().make<OpenValue>(std::move(open));
    return placeholder;
}

const Expression* finalize(Checker& checker, const Expression* value, Receivers receivers) {
    if (!isOpen(value)) return value;

    for (const Type*& receiver : receivers) receiver = integerTypeFor(checker.types, receiver);
    return value->open->finalize(receivers);
}

Expressions finalizeTogether(Checker& checker, Expressions operands, const Type* receiver) {
    if (std::ranges::none_of(operands, isOpen)) return operands;

    // An operand with a type of its own goes before the receiver, as in all of Prog8's arithmetic: with `ubyte n`,
    // `uword w = factorial(3) + n` is calculated in bytes.
    const Type* expected = widestOwnType(operands);
    if (expected == nullptr) expected = receiver;
    if (expected == nullptr) expected = jointConstraint(operands).defaultType(checker.types);

    for (const Expression*& operand : operands) operand = finalize(checker, operand, {expected});
    return operands;
}

const Expression* combineOrLeaveOpen(Checker& checker, const Expressions& operands, Span span,
                                     const Combiner& combine) {
    // The result waits only if some operand is open and none has a type of its own, which would decide at once.
    // Literals alone need not wait: they fold exactly, whatever receives them.
    const bool staysOpen = std::ranges::any_of(operands, isOpen) && std::ranges::all_of(operands, adapts);
    if (!staysOpen) return combine(finalizeTogether(checker, operands));

    const IntegerConstraint constraint = jointConstraint(operands);
    const auto finish = [&checker, operands, combine](const Receivers& receivers) {
        return combine(finalizeTogether(checker, operands, firstOf(receivers)));
    };
    return leaveOpen(checker, {constraint, finish}, constraint.defaultType(checker.types), span);
}

}  // namespace poly8::sema
