// Tells which checked expressions are static. They are those that an assembler can write as data: a number, a label
// plus an offset, or one byte of that.
#include "frontend/program/tree.hpp"

namespace poly8::sema {
namespace {

// `&table as uword` and `lsb(&table)` keep some of the address's bytes as they are. Widening one byte of an address
// again, or converting to or from a float or a bool, would need code. Only a single byte is caught, though. A word that
// is cut from an address or given a sign, and then widened, as in `lsw(&table) as long`, passes for static, and its
// data is then the whole address. That is a known fault.
bool isStaticConversion(const Expression& conversion) {
    const Expression& operand = *conversion.operands[0];
    const Type* from = operand.type->base();
    const Type* to = conversion.type->base();

    const bool fromAddress = from->scalarSize > 1 && !from->is(TypeKind::Float);
    const bool toBits = to->isInteger() || to->isAnyPointer();
    return fromAddress && toBits && isStatic(operand);
}

// `2 + &table`, `&table + 2` and `&table - 2`.
bool isStaticOffset(const Expression& binary) {
    const Expression& left = *binary.operands[0];
    const Expression& right = *binary.operands[1];
    if (binary.op == Operator::Add && left.isConstant()) return isStatic(right);
    return isAdditive(binary.op) && right.isConstant() && isStatic(left);
}

}  // namespace

bool hasStaticAddress(const Expression& place) {
    // Every variable is static, but an array parameter stands for whichever array the caller passes.
    if (place.is(ExpressionKind::Variable)) return !place.type->is(TypeKind::Slice);

    if (place.is(ExpressionKind::Element))
        return place.operands[1]->isConstant() && hasStaticAddress(*place.operands[0]);

    // What is left is an Indirect, the memory behind the pointer operands[0]. It has a second operand only for an index
    // that is not constant.
    return place.operands.size() == 1 && isStatic(*place.operands[0]);
}

bool isStatic(const Expression& expression) {
    switch (expression.kind) {
        case ExpressionKind::Integer:
        case ExpressionKind::Real:
        case ExpressionKind::SymbolAddress: return true;
        case ExpressionKind::AddressOf: return hasStaticAddress(*expression.operands[0]);
        case ExpressionKind::Convert: return isStaticConversion(expression);
        case ExpressionKind::Binary: return isStaticOffset(expression);
        case ExpressionKind::Builtin: return expression.builtin == Builtin::Msb && isStatic(*expression.operands[0]);
        default: return false;
    }
}

}  // namespace poly8::sema
