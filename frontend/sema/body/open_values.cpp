#include "frontend/sema/body/open_values.hpp"

#include <algorithm>
#include <utility>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

bool isOpen(const Expression* value) { return value->open != nullptr; }

bool adapts(const Expression* value) {
    return isOpen(value) || (value->is(ExpressionKind::Integer) && value->literal != Literal::No);
}

// Of operands that all adapt. As an operand, a literal is as wide as its type.
Needs jointNeeds(const Expressions& operands) {
    Needs joint;
    for (const Expression* operand : operands) {
        joint.add(isOpen(operand) ? operand->open->needs : Needs::ofLiteral(*operand));
        joint.size = std::max(joint.size, operand->type->scalarSize);
    }
    return joint;
}

// The integer type in which a value for this receiver is worked out; null if the receiver says nothing of it. A float
// has room for every integer, but must not turn `/` into another operation.
const Type* integerFor(const Checker& checker, const Type* receiver) {
    if (receiver == nullptr || receiver->isInteger()) return receiver;
    if (receiver->is(TypeKind::Float)) return checker.types.longInteger();
    return receiver->isAnyPointer() || receiver->isAnyArray() ? checker.addressInteger() : nullptr;
}

}  // namespace

Needs Needs::ofLiteral(const Expression& literal) {
    return {.lowest = std::min<int64_t>(literal.integer, 0),
            .highest = std::max<int64_t>(literal.integer, 0),
            .size = literal.literal == Literal::Wide ? 2U : 1U};
}

Needs Needs::toWiden(const Type& integer) {
    const int64_t count = int64_t{1} << (8 * integer.scalarSize);
    const int64_t lowest = integer.isSigned ? -count / 2 : 0;
    return {.lowest = lowest, .highest = lowest + count - 1, .size = integer.scalarSize};
}

void Needs::add(const Needs& other) {
    lowest = std::min(lowest, other.lowest);
    highest = std::max(highest, other.highest);
    size = std::max(size, other.size);
    onlySignIsOpen |= other.onlySignIsOpen;
    if (other.preferred != nullptr) preferred = other.preferred;
}

bool Needs::areMetBy(const Type* type) const {
    if (type == nullptr || !type->isInteger()) return false;
    const bool hasSize = onlySignIsOpen ? type->scalarSize == size : type->scalarSize >= size;
    return hasSize && fits(lowest, *type) && fits(highest, *type);
}

const Type* Needs::ownType(const Types& types) const {
    if (areMetBy(preferred)) return preferred;
    return onlySignIsOpen ? types.integer(size, lowest < 0) : smallestType(types, lowest, highest, size);
}

const Expression* Checker::leaveOpen(OpenValue open, const Type* type, Span span) {
    Expression* made = node(ExpressionKind::Error, type, span);
    made->open = arena.make<OpenValue>(std::move(open));
    return made;
}

const Expression* Checker::settle(const Expression* value, Receivers receivers) {
    if (!isOpen(value)) return value;
    for (const Type*& receiver : receivers) receiver = integerFor(*this, receiver);
    return value->open->settle(receivers);
}

Expressions Checker::settleTogether(Expressions operands, const Type* receiver) {
    if (std::ranges::none_of(operands, isOpen)) return operands;

    // An operand with a type of its own has the say before the receiver, as in all of Prog8's arithmetic.
    const Type* widest = nullptr;
    for (const Expression* operand : operands)
        if (!adapts(operand) && (widest == nullptr || operand->type->scalarSize > widest->scalarSize))
            widest = operand->type;
    if (widest != nullptr) receiver = widest;
    if (receiver == nullptr) receiver = jointNeeds(operands).ownType(types);

    for (const Expression*& operand : operands) operand = settle(operand, {receiver});
    return operands;
}

const Expression* Checker::passReceiverOn(const Expressions& operands, Span span, const Combiner& combine) {
    if (std::ranges::none_of(operands, isOpen) || !std::ranges::all_of(operands, adapts))
        return combine(settleTogether(operands));

    const Needs needs = jointNeeds(operands);
    const auto finish = [this, operands, combine](const Receivers& receivers) {
        return combine(settleTogether(operands, receivers.empty() ? nullptr : receivers[0]));
    };
    return leaveOpen({needs, finish}, needs.ownType(types), span);
}

}  // namespace poly8::sema
