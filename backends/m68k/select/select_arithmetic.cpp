// The steps for operations that give a value. Each is a copy of one operand, changed in place by the other.
#include <bit>
#include <utility>

#include "backends/m68k/select/selector.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using analysis::Relation;
using ir::Op;

constexpr uint32_t kLongestShift = 8;  // by an immediate count

uint32_t bitsIn(Size size) { return 8 * bytesOf(size); }

Condition conditionOf(Relation relation) {
    using enum Condition;
    static constexpr Condition kConditions[] = {Eq, Ne, Cs, Cc, Ls, Hi, Lt, Ge, Le, Gt};
    return kConditions[ir::index(relation)];
}

}  // namespace

void Selector::selectValue(ValueId id) {
    const ir::Instruction& instruction = function[id];
    if (has(instruction.op, ir::Compares)) {
        const Condition condition = compare(instruction);
        const Register flag = routine.newRegister();
        emit(Scc, Size::Byte, flag).condition = condition;
        emit(Neg, Size::Byte, flag);
        return define(id, flag, Size::Byte);
    }
    const ValueId first = instruction.operands.empty() ? ValueId::None : instruction.operands[0];
    switch (instruction.op) {
        case Op::Load:
            if (heldSize(id) > size(id)) return extend(addressOf(instruction), size(id), registerOf(id));
            emit(Move, size(id), addressOf(instruction), in(registerOf(id)));
            return;
        case Op::Pop: return define(id, temporary(Move, size(id), kPop), size(id));
        case Op::Add: return selectBinary(id, Add);
        case Op::Sub: return selectBinary(id, Sub);
        case Op::And: return selectBinary(id, And);
        case Op::Or: return selectBinary(id, Or);
        case Op::Xor: return selectBinary(id, Eor);
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: return selectShift(id);
        case Op::Mul: return selectMultiply(id);
        case Op::UDiv:
        case Op::SDiv:
        case Op::URem:
        case Op::SRem: return selectDivide(id);
        case Op::ZExt: return copy(first, registerOf(id), heldSize(id));
        case Op::SExt: return define(id, signExtension(first, size(id)), size(id));
        case Op::Trunc: {
            const bool fits = isInteger(function[first].type) && ranges.of(first).fitsUnsigned(instruction.type);
            return define(id, inRegister(first), fits ? size(first) : size(id));
        }
        case Op::High:
        case Op::Concat: return selectHalves(id);
        default: internalError("the 68000 has no such operation", instruction.span);
    }
}

void Selector::selectBinary(ValueId id, Mnemonic mnemonic) {
    const ir::Instruction& instruction = function[id];
    const auto [left, right] = std::pair(instruction.operands[0], instruction.operands[1]);
    const Register target = registerOf(id);
    if (mnemonic == Sub && function.isConstant(left, 0)) {
        copy(right, target, heldSize(id));
        emit(Neg, size(id), target);
        return;
    }
    if ((mnemonic == Add || mnemonic == Sub) && pointers[index(id)] && !has(function[right].op, ir::Floating) &&
        !deferred[index(right)]) {
        const Term term = termOf(right);
        copy(left, target, Size::Long);
        emit(term.isLong       ? mnemonic
             : mnemonic == Add ? Adda
                               : Suba,
             term.isLong ? Size::Long : Size::Word, in(term.number), in(target));
        return;
    }
    if (!function.isConstant(right)) {
        // Two accesses to devices keep their order.
        const bool isOrdered = mnemonic == Eor && deferred[index(right)];
        const Place source = isOrdered ? in(inRegister(right)) : operand(right);
        copy(left, target, heldSize(id));
        emit(mnemonic, size(id), source, in(target));
        return;
    }
    const uint64_t constant = function.constantOf(right);
    Size used = size(id);
    if (mnemonic == And && used == Size::Byte) used = heldSize(id);
    // A constant that leaves the upper word alone needs only a word instruction.
    const bool isLow = constant >> 16 == (mnemonic == And ? 0xffff : 0);
    const bool narrows = size(id) == Size::Long && mnemonic != Add && mnemonic != Sub && isLow;
    copy(left, target, mnemonic == And && size(id) == Size::Byte ? Size::Byte : heldSize(id));
    if (narrows) used = Size::Word;
    if (mnemonic == Eor && constant == ir::maskOf(instruction.type)) {
        emit(Not, size(id), target);
        return;
    }
    const int32_t value = signExtended(static_cast<int32_t>(constant), used);
    // moveq and a register are shorter and quicker than a long immediate.
    const bool isQuick = (mnemonic == Add || mnemonic == Sub) && ((value >= -8 && value <= 8) || pointers[index(id)]);
    emit(mnemonic, used,
         used == Size::Long && fitsByte(value) && !isQuick ? in(temporary(Move, used, number(value))) : number(value),
         in(target));
}

void Selector::shiftByConstant(Mnemonic mnemonic, Size size, uint32_t count, Register target) {
    const bool forSize = routine.costs.favourSize();
    if (size == Size::Long && count >= 16) {
        if (mnemonic == Lsr) emit(Move, Size::Word, number(0), in(target)).keepsUpper = true;
        if (mnemonic == Lsl) shiftByConstant(Lsl, Size::Word, count - 16, target);
        emit(Swap, Size::Long, target);
        if (mnemonic == Lsl) emit(Move, Size::Word, number(0), in(target)).keepsUpper = true;
        if (mnemonic != Lsl) shiftByConstant(mnemonic, Size::Word, count - 16, target);
        if (mnemonic == Asr) emit(Ext, Size::Long, target);
        return;
    }
    // Rotating the other way and masking is quicker for a long way.
    const uint32_t back = bitsIn(size) - count;
    if (!forSize && mnemonic != Asr && size != Size::Long && count > back + (size == Size::Word ? 1 : 4)) {
        const uint32_t ones = (1U << back) - 1;
        emit(mnemonic == Lsl ? Ror : Rol, size, number(back), in(target));
        emit(And, size, number(mnemonic == Lsl ? ones << count : ones), in(target));
        return;
    }
    if (mnemonic == Lsl && (count == 1 || (count == 2 && size != Size::Long && !forSize))) {
        for (; count > 0; --count) emit(Add, size, in(target), in(target));
    } else if (count > kLongestShift) {
        emit(mnemonic, size, in(temporary(Move, Size::Byte, number(count))), in(target));
    } else if (count > 0) {
        emit(mnemonic, size, number(count), in(target));
    }
}

void Selector::selectShift(ValueId id) {
    const ir::Instruction& instruction = function[id];
    const Mnemonic mnemonic = instruction.op == Op::Shl ? Lsl : instruction.op == Op::LShr ? Lsr : Asr;
    const ValueId count = instruction.operands[1];
    const Register target = registerOf(id);
    copy(instruction.operands[0], target, heldSize(id));
    if (function.isConstant(count)) {
        const auto places = static_cast<uint32_t>(function.constantOf(count));
        if (places < bitsIn(size(id)) || mnemonic == Asr)
            return shiftByConstant(mnemonic, size(id), std::min(places, bitsIn(size(id)) - 1), target);
        emit(Move, heldSize(id), number(0), in(target));
        return;
    }
    // The CPU takes the count modulo 64, so a larger one becomes all ones.
    constexpr int kModulus = 64;
    Register places = inRegister(count);
    if (rangeOf(count).max >= kModulus) {
        const Register clamped = routine.newRegister();
        emit(Cmp, Size::Byte, number(kModulus), in(places));
        emit(Scc, Size::Byte, clamped).condition = Condition::Cc;
        emit(Or, Size::Byte, in(std::exchange(places, clamped)), in(clamped));
    }
    emit(mnemonic, size(id), in(places), in(target));
}

void Selector::selectMultiply(ValueId id) {
    const auto [left, right] = std::pair(function[id].operands[0], function[id].operands[1]);
    const Register product = routine.newRegister();
    const auto multiply = [&](Mnemonic mnemonic, const Place& first, const Place& second) {
        emit(Move, Size::Word, first, in(product));
        emit(mnemonic, Size::Word, second, in(product));
        define(id, product, size(id));
    };
    if (size(id) == Size::Word)
        return multiply(rangeOf(right).signedMin < 0 && rangeOf(right).fitsSigned(ir::Type::I8) ? Muls : Mulu,
                        operand(left), operand(right));
    if (size(id) == Size::Byte) return multiply(Mulu, operand(left), operand(right));
    for (const bool isSigned : {false, true}) {
        const auto fits = [&](ValueId factor) {
            return isSigned ? rangeOf(factor).fitsSigned(ir::Type::I16) : rangeOf(factor).fitsUnsigned(ir::Type::I16);
        };
        if (!fits(left) || !fits(right)) continue;
        const Place first = in(*asWord(left, isSigned));
        return multiply(isSigned ? Muls : Mulu, first,
                        function.isConstant(right) ? operand(right) : in(*asWord(right, isSigned)));
    }
    callHelper(Helper::Multiply32, operand(left), operand(right), registerOf(id));
}

// The registers of the quotient and of the remainder.
std::pair<Register, Register> Selector::divide(const ir::Instruction& instruction, bool isSigned) {
    const auto [left, right] = std::pair(instruction.operands[0], instruction.operands[1]);
    const Register quotient = routine.newRegister();
    if (instruction.type == ir::Type::I32) {
        const Register remainder = routine.newRegister();
        callHelper(isSigned ? Helper::DivideSigned32 : Helper::DivideUnsigned32, operand(left), operand(right),
                   quotient, remainder);
        return {quotient, remainder};
    }
    const analysis::Range range = rangeOf(right);
    Place divisor = number(isSigned ? range.signedMin : range.min);
    if (!function.isConstant(right))
        divisor = in(isSigned ? signExtension(right, Size::Word) : extended(right, Size::Word));
    if (isSigned)
        emit(Move, Size::Long, in(signExtension(left, Size::Long)), in(quotient));
    else
        copy(left, quotient, Size::Long);
    const bool mayOverflow = isSigned && range.max == 0xffff && rangeOf(left).signedMin == -0x8000;
    if (range.min == 0 || mayOverflow)
        callHelper(isSigned ? Helper::DivideSigned16 : Helper::DivideUnsigned16, in(quotient), divisor, quotient);
    else
        emit(isSigned ? Divs : Divu, Size::Word, divisor, in(quotient));
    return {quotient, kNoRegister};
}

void Selector::selectDivide(ValueId id) {
    const ir::Instruction& instruction = function[id];
    const bool isSigned = instruction.op == Op::SDiv || instruction.op == Op::SRem;
    const auto [entry, isNew] = divisions.try_emplace({isSigned, instruction.operands[0], instruction.operands[1]});
    if (isNew) entry->second = divide(instruction, isSigned);
    auto [quotient, remainder] = entry->second;
    if (instruction.op == Op::UDiv || instruction.op == Op::SDiv) return define(id, quotient, size(id));
    if (remainder == kNoRegister) emit(Swap, Size::Long, remainder = temporary(Move, Size::Long, in(quotient)));
    define(id, remainder, size(id));
}

// A byte goes on the stack as the upper half of a word, which is quicker than shifting by eight.
void Selector::selectHalves(ValueId id) {
    const ir::Instruction& instruction = function[id];
    const bool usesStack = !routine.costs.favourSize();
    if (instruction.op == Op::High) {
        const Register whole = inRegister(instruction.operands[0]);
        if (size(id) == Size::Byte && usesStack && heldSize(id) == Size::Byte) {
            emit(Move, Size::Word, in(whole), kPush);
            return define(id, temporary(Move, Size::Byte, kPop), Size::Byte);
        }
        const Size wide = size(instruction.operands[0]);
        const Register half = temporary(Move, wide, in(whole));
        if (wide == Size::Long && heldSize(id) == Size::Word) {
            emit(Swap, wide, half);
            return define(id, half, Size::Word);
        }
        shiftByConstant(Lsr, wide, bitsIn(size(id)), half);
        return define(id, half, wide);
    }
    const auto [low, high] = std::pair(instruction.operands[0], instruction.operands[1]);
    const Register whole = routine.newRegister();
    if (function.isConstant(high)) {
        emit(Move, size(id), number(static_cast<int64_t>(function.constantOf(high) << bitsIn(size(high)))), in(whole));
    } else if (size(high) == Size::Byte && usesStack) {
        emit(Move, Size::Byte, operand(high), kPush);
        emit(Move, Size::Word, kPop, in(whole));
    } else {
        emit(Move, size(high), operand(high), in(whole));
        if (size(high) == Size::Byte)
            emit(Lsl, Size::Word, number(8), in(whole));
        else
            emit(Swap, Size::Long, whole);
    }
    if (!(size(high) == Size::Byte && !usesStack && function.isConstant(low, 0)))
        emit(Move, size(low), operand(low), in(whole)).keepsUpper = true;
    define(id, whole, size(id));
}

Condition Selector::test(ValueId id) {
    const ir::Instruction& instruction = function[id];
    if (deferred[index(id)] && has(instruction.op, ir::Compares)) return compare(instruction);
    if (deferred[index(id)] && instruction.op == Op::And) return testBits(instruction);
    emit(Cmp, size(id), number(0), has(instruction.op, ir::Floating) ? in(inRegister(id)) : operand(id));
    return Condition::Ne;
}

Condition Selector::testBits(const ir::Instruction& conjunction) {
    const auto [value, mask] = std::pair(conjunction.operands[0], conjunction.operands[1]);
    const bool isOneBit = function.isConstant(mask) && std::has_single_bit(function.constantOf(mask));
    if (!isOneBit || has(function[value].op, ir::Floating)) {
        const Place bits = operand(mask);
        const Register masked = temporary(Move, size(value), operand(value));
        emit(And, size(value), bits, in(masked));
        emit(Cmp, size(value), number(0), in(masked));
        return Condition::Ne;
    }
    const auto bit = static_cast<uint32_t>(std::countr_zero(function.constantOf(mask)));
    const Place subject =
        size(value) == Size::Byte || bit + 1 == bitsIn(size(value)) ? operand(value) : in(inRegister(value));
    if (bit == 7 || bit == 15 || bit == 31) {
        emit(Cmp, sizeOfBytes((bit + 1) / 8), number(0), subject);
        return Condition::Mi;
    }
    emit(Btst, bit < 8 ? Size::Byte : size(value), number(bit), subject);
    return Condition::Ne;
}

Condition Selector::compare(const ir::Instruction& comparison) {
    analysis::Condition asked{analysis::relationOf(comparison.op), comparison.operands[0], comparison.operands[1]};
    const auto isFixed = [&](ValueId id) { return has(function[id].op, ir::Floating); };
    if (isFixed(asked.left) || (deferred[index(asked.left)] && !isFixed(asked.right))) asked = asked.mirror();
    const Size used = size(asked.left);
    if (!analysis::isOrder(asked.relation) && function.isConstant(asked.right, 0))
        return asked.relation == Relation::Equal ? opposite(test(asked.left)) : test(asked.left);
    const Place target =
        isFixed(asked.right) && !isFixed(asked.left) ? operand(asked.left) : in(inRegister(asked.left));
    Place source = operand(asked.right);
    Condition condition = conditionOf(asked.relation);
    if (source.isNumber()) {
        // x < 1 and x > -1 become tests, as x <= 0 and x >= 0.
        source.value = signExtended(source.value, used);
        const bool isAtLeast = analysis::isOrder(asked.relation) &&
                               analysis::isUpperBound(asked.relation) == analysis::isStrict(asked.relation);
        if (analysis::isSigned(asked.relation) && source.value == (isAtLeast ? 1 : -1)) {
            condition = conditionOf(static_cast<Relation>(ir::index(asked.relation) + (isAtLeast ? 2 : -2)));
            source.value = 0;
        }
        if (source.value == 0 && condition == Condition::Lt) condition = Condition::Mi;
        if (source.value == 0 && condition == Condition::Ge) condition = Condition::Pl;
    }
    emit(Cmp, used, source, target);
    return condition;
}

}  // namespace poly8::m68k
