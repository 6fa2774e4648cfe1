// The part of instruction selection that sets the flags for a branch or an scc. Each function here ends with a Cmp or a
// Btst, and gives the condition under which the IR value is true, that is, not zero.
//
// `cmp source,target` sets the flags by target - source, so the left side of a relation is the target. A comparison
// with 0 becomes tst, and reuse.cpp drops it if the step before has set the flags alike. So that form is preferred.
//
// A value is folded if it is computed as part of its only user, as a load is that becomes a memory operand. An
// immediate is a constant or a symbol's address. operand() gives a value as an immediate, a register or the memory of
// its folded load, and inRegister() computes it into a register first. Below and Above are the unsigned relations, and
// Less and Greater the signed ones.
#include <bit>

#include "backends/m68k/select/selector.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using analysis::Relation;
using ir::Op;

Condition conditionOf(Relation relation) {
    switch (relation) {
        case Relation::Equal: return Condition::Eq;
        case Relation::NotEqual: return Condition::Ne;
        case Relation::Below: return Condition::Cs;
        case Relation::AboveOrEqual: return Condition::Cc;
        case Relation::BelowOrEqual: return Condition::Ls;
        case Relation::Above: return Condition::Hi;
        case Relation::Less: return Condition::Lt;
        case Relation::GreaterOrEqual: return Condition::Ge;
        case Relation::LessOrEqual: return Condition::Le;
        case Relation::Greater: return Condition::Gt;
    }
    internalError("the 68000 has no such condition");
}

// x `condition` limit
struct Bound {
    Condition condition;
    int32_t limit;
};

// A tst takes 4 cycles and 2 bytes less than a cmpi of a word.
Bound movedToZero(Bound bound) {
    using enum Condition;
    if (bound.limit == 1 && bound.condition == Lt) return {Le, 0};   // x < 1    ->  x <= 0
    if (bound.limit == 1 && bound.condition == Ge) return {Gt, 0};   // x >= 1   ->  x > 0
    if (bound.limit == -1 && bound.condition == Le) return {Lt, 0};  // x <= -1  ->  x < 0
    if (bound.limit == -1 && bound.condition == Gt) return {Ge, 0};  // x > -1   ->  x >= 0
    return bound;
}

// x < 0 and x >= 0 need only the sign. Unlike blt and bge, bmi and bpl do not read V, so they can also use the flags
// that an addition or a subtraction has left.
Condition bySignAlone(Bound bound) {
    if (bound.limit == 0 && bound.condition == Condition::Lt) return Condition::Mi;
    if (bound.limit == 0 && bound.condition == Condition::Ge) return Condition::Pl;
    return bound.condition;
}

}  // namespace

Condition Selector::test(ValueId id) {
    const ir::Instruction& instruction = function[id];
    if (isFolded(id) && has(instruction.op, ir::Compares)) return compare(instruction);
    if (isFolded(id) && instruction.op == Op::And) return testBits(instruction);

    // tst takes memory, but no immediate.
    emit(Cmp, size(id), number(0), isImmediate(id) ? in(inRegister(id)) : operand(id));
    return Condition::Ne;
}

// (value & mask) != 0
Condition Selector::testBits(const ir::Instruction& conjunction) {
    const ValueId value = conjunction.operands[0];
    const ValueId mask = conjunction.operands[1];

    // move x,t; and mask,t; tst t. An immediate value goes this way even for one bit, since it cannot be the target of
    // a btst or a tst.
    const bool isOneBit = function.isConstant(mask) && std::has_single_bit(function.constantOf(mask));
    if (!isOneBit || isImmediate(value)) {
        const Place bits = operand(mask);
        const Register masked = temporary(Move, size(value), operand(value));
        emit(And, size(value), bits, in(masked));
        emit(Cmp, size(value), number(0), in(masked));
        return Condition::Ne;
    }

    // One bit is tested without a copy. Memory must be read at its own size, and btst reads only a byte of it. So a
    // wider load goes through a register, unless the bit is its sign.
    const auto bit = static_cast<uint32_t>(std::countr_zero(function.constantOf(mask)));
    const bool mayBeMemory = size(value) == Size::Byte || bit + 1 == bitsIn(size(value));
    const Place subject = mayBeMemory ? operand(value) : in(inRegister(value));

    // btst #7,x; bne  ->  tst.b x; bmi, for the sign of a byte, a word or a long. That saves 2 bytes, and 6 cycles for
    // a register.
    for (const Size signedSize : {Size::Byte, Size::Word, Size::Long}) {
        if (bit + 1 != bitsIn(signedSize)) continue;
        emit(Cmp, signedSize, number(0), subject);
        return Condition::Mi;
    }

    // btst takes all of a register whatever the step's size is. The size only tells liveness how much of it matters.
    emit(Btst, bit < bitsIn(Size::Byte) ? Size::Byte : size(value), number(bit), subject);
    return Condition::Ne;
}

Condition Selector::compare(const ir::Instruction& comparison) {
    // The CPU compares a register with anything, and memory with an immediate. So an immediate must be on the right,
    // and so must a folded load, unless an immediate is there.
    analysis::Condition asked{analysis::relationOf(comparison.op), comparison.operands[0], comparison.operands[1]};
    if (isImmediate(asked.left) || (isFolded(asked.left) && !isImmediate(asked.right))) asked = asked.mirror();

    // x == 0 and x != 0 go to test(), which can absorb a mask in x.
    if (!analysis::isOrder(asked.relation) && function.isConstant(asked.right, 0)) {
        const Condition isNotZero = test(asked.left);
        return asked.relation == Relation::Equal ? opposite(isNotZero) : isNotZero;
    }

    const bool leftMayBeMemory = isImmediate(asked.right) && !isImmediate(asked.left);
    const Place target = leftMayBeMemory ? operand(asked.left) : in(inRegister(asked.left));
    Place source = operand(asked.right);

    const Size used = size(asked.left);
    Condition condition = conditionOf(asked.relation);
    if (source.isNumber()) {
        const Bound bound = movedToZero({condition, signExtended(source.value, used)});
        condition = bySignAlone(bound);
        source.value = bound.limit;
    }
    emit(Cmp, used, source, target);
    return condition;
}

}  // namespace poly8::m68k
