// Tells which checked expressions are static. They are those that an assembler can write as data: a number, a label
// plus an offset, or one byte of that.
#include "frontend/program/tree.hpp"

#include <algorithm>
#include <cstdlib>

namespace poly8::sema {
namespace {

// The largest offset that is taken not to carry the address around the end of memory: one that stays in its array, or
// else a byte's worth, as in `&routine - 1`.
int64_t largestSafeOffset(const Expression& address, Operator op) {
    if (address.is(ExpressionKind::Convert)) return largestSafeOffset(*address.operands[0], op);

    const bool isArray = address.is(ExpressionKind::AddressOf) && address.operands[0]->type->is(TypeKind::Array);
    if (!isArray || op != Operator::Add) return UINT8_MAX;
    const Type& array = *address.operands[0]->type;
    return std::max<int64_t>(UINT8_MAX, int64_t{array.length} * array.element->scalarSize);
}

// For a static value: whether it is exactly its label plus its offset, because no step has dropped any bits.
bool isWholeAddress(const Expression& value) {
    if (value.is(ExpressionKind::Convert)) {
        const Expression& operand = *value.operands[0];
        return value.type->base()->scalarSize >= operand.type->base()->scalarSize && isWholeAddress(operand);
    }
    if (!value.is(ExpressionKind::Binary)) return !value.is(ExpressionKind::Builtin);

    const bool offsetIsFirst = value.operands[0]->isConstant();
    const Expression& offset = *value.operands[offsetIsFirst ? 0 : 1];
    const Expression& address = *value.operands[offsetIsFirst ? 1 : 0];
    return std::abs(offset.integer) <= largestSafeOffset(address, value.op) && isWholeAddress(address);
}

// `&table as uword` and `lsb(&table)` keep some of the address's bytes as they are. Converting one byte of an address
// again, or converting to or from a float or a bool, would need code.
bool isStaticConversion(const Expression& conversion) {
    const Expression& operand = *conversion.operands[0];
    const Type* from = operand.type->base();
    const Type* to = conversion.type->base();

    const bool fromAddress = from->scalarSize > 1 && !from->is(TypeKind::Float);
    const bool toBits = to->isInteger() || to->isAnyPointer();
    if (!fromAddress || !toBits || !isStatic(operand)) return false;

    // Data in the wider type would be the label plus the offset in full. That is not the value of
    // `lsw(&table) as long`, of a word whose sign is extended, or of a sum that has wrapped at 16 bits.
    const bool widens = to->scalarSize > from->scalarSize;
    return !widens || (!from->isSigned && isWholeAddress(operand));
}

// `2 + &table`, `&table + 2` and `&table - 2`.
bool isStaticOffset(const Expression& binary) {
    const Expression& left = *binary.operands[0];
    const Expression& right = *binary.operands[1];
    if (binary.op == Operator::Add && left.isConstant()) return isStatic(right);
    return isAdditive(binary.op) && right.isConstant() && isStatic(left);
}

}  // namespace

const Expression& rootOf(const Expression& place) {
    const bool isPart = place.is(ExpressionKind::Element) || place.is(ExpressionKind::Field) ||
                        (place.is(ExpressionKind::Slice) && place.operands[0]->type->isAnyArray());
    return isPart ? rootOf(*place.operands[0]) : place;
}

bool hasAddress(const Expression& place) { return rootOf(place).type->layout != Layout::Fields; }

bool hasStaticAddress(const Expression& place) {
    if (place.is(ExpressionKind::Field)) return hasStaticAddress(*place.operands[0]);

    // Every variable is static, but an array parameter stands for whichever array the caller passes.
    if (place.is(ExpressionKind::Variable)) return !place.type->is(TypeKind::Slice);

    if (place.is(ExpressionKind::Element))
        return place.operands[1]->isConstant() && hasStaticAddress(*place.operands[0]);

    // An Indirect is the memory behind the pointer operands[0]. It has a second operand only for an index
    // that is not constant.
    return place.is(ExpressionKind::Indirect) && place.operands.size() == 1 && isStatic(*place.operands[0]);
}

bool isStatic(const Expression& expression) {
    switch (expression.kind) {
        case ExpressionKind::Integer:
        case ExpressionKind::Real:
        case ExpressionKind::SymbolAddress: return true;
        case ExpressionKind::Compound:
            return std::ranges::all_of(expression.operands, [](const Expression* part) { return isStatic(*part); });
        case ExpressionKind::AddressOf: return hasStaticAddress(*expression.operands[0]);
        case ExpressionKind::Convert: return isStaticConversion(expression);
        case ExpressionKind::Binary: return isStaticOffset(expression);
        case ExpressionKind::Builtin: return expression.builtin == Builtin::Msb && isStatic(*expression.operands[0]);
        default: return false;
    }
}

}  // namespace poly8::sema
