// The part of instruction selection that makes sums, logic, shifts and conversions.
//
// Most are a copy of the left operand, changed in place: `c = a + b` is `move a,c; add b,c`. If c is held zero-extended
// (heldSize), the copy is made at that wider size and the operation at its own, which leaves the zeros alone.
//
// copy(id, register, size) moves the value there, zero-extended to that size. operand() gives a value as it is
// cheapest: an immediate, the memory of a folded load, or its register. inRegister() gives a register in any case, and
// temporary() a new one, which one step sets.
//
// Names such as `t` in the examples are virtual registers. Terms:
// - A value is folded if it is computed as part of its only user, as a load is that becomes a memory operand.
// - A pointer is a value that ends up as the base of an address, and so will probably get an address register.
// - An immediate is a constant or a symbol's address. isConstant() is true only of the first, whose bits are known.
// - define(id, register, size) moves a finished value into its own register. `size` is how far up the given register is
//   known to be zero above the value, and define() zero-extends if the value is to be held wider than that.
// - A Move into a register leaves the bytes above its size undefined, so that later passes may widen it, unless it has
//   `keepsUpper`. Every other step keeps those bytes without being told.
#include <algorithm>
#include <cstdlib>

#include "backends/m68k/select/selector.hpp"
#include "support/internal_error.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using ir::Op;

constexpr uint32_t kWordBits = 16;

// The CPU takes a shift count in a register modulo this, where the IR takes it whole.
constexpr int kShiftModulus = 64;

// A shift takes 2 cycles for each place. Rotating the other way adds a mask of 8 cycles, which 4 places pay for, so a
// byte is rotated only for a shift by 7. A word shift of more than 8 places needs a moveq for its count too, and so
// gives way sooner, from 9 places on. At exactly 9 both take 28 cycles: the rotation is 2 bytes longer, and needs no
// register for a count.
constexpr uint32_t kPlacesPerByteMask = 4;
constexpr uint32_t kPlacesPerWordMask = 1;

}  // namespace

// For an instruction that gives a value, and is neither a phi nor the result of a call.
void Selector::selectValue(ValueId id) {
    const ir::Instruction& instruction = function[id];

    // cmp; scc t; neg.b t. The neg makes a bool's 1 of scc's $ff.
    if (has(instruction.op, ir::Compares)) {
        const Condition condition = compare(instruction);
        const Register flag = routine.newRegister();
        emit(Scc, Size::Byte, flag).condition = condition;
        emit(Neg, Size::Byte, flag);
        return define(id, flag, Size::Byte);
    }

    switch (instruction.op) {
        case Op::Load: return selectLoad(id);
        case Op::Pop: return define(id, temporary(Move, size(id), kPop), size(id));

        case Op::Add: return selectBinary(id, Add);
        case Op::Sub: return selectBinary(id, Sub);
        case Op::And: return selectBinary(id, And);
        case Op::Or: return selectBinary(id, Or);
        case Op::Xor: return selectBinary(id, Eor);
        case Op::Shl: return selectShift(id, Lsl);
        case Op::LShr: return selectShift(id, Lsr);
        case Op::AShr: return selectShift(id, Asr);
        case Op::Mul: return selectMultiply(id);
        case Op::UDiv:
        case Op::URem: return selectDivide(id, Sign::Unsigned);
        case Op::SDiv:
        case Op::SRem: return selectDivide(id, Sign::Signed);

        case Op::ZExt: return copy(instruction.operands[0], registerOf(id), heldSize(id));
        case Op::SExt: return define(id, signExtendedTo(instruction.operands[0], size(id)), size(id));
        case Op::Trunc: {
            // If the bits that are cut off are zero, the result is zero-extended as it stands. The range that holds
            // everywhere is asked, and not this block's sharper one, because extension.cpp chose the held sizes by
            // that. The operand may also be a float, which has no range: odd_accesses.cpp takes one apart to store it
            // at an odd address.
            const ValueId wide = instruction.operands[0];
            const bool losesNothing = isInteger(function[wide].type) && ranges.of(wide).fitsUnsigned(instruction.type);
            return define(id, inRegister(wide), losesNothing ? size(wide) : size(id));
        }
        case Op::High: return selectHigh(id);
        case Op::Concat: return selectConcat(id);
        default: internalError("the 68000 has no such operation", instruction.span);
    }
}

void Selector::selectLoad(ValueId id) {
    const Place memory = addressOf(function[id]);
    const Register target = registerOf(id);

    // `moveq #0,t; move.b x,t` if the value is held wider than it is.
    if (heldSize(id) > size(id))
        zeroExtend(memory, size(id), target);
    else
        emit(Move, size(id), memory, in(target));
}

// Add, Sub, And, Or and Eor.
void Selector::selectBinary(ValueId id, Mnemonic mnemonic) {
    const ValueId left = function[id].operands[0];
    const ValueId right = function[id].operands[1];
    const Register target = registerOf(id);

    // 0 - x  ->  neg x
    if (mnemonic == Sub && function.isConstant(left, 0)) {
        copy(right, target, heldSize(id));
        emit(Neg, size(id), target);
        return;
    }

    // selectPointerSum() needs the right operand in a register. An immediate or a folded load is better off as the
    // operand itself: `lea 8(p),p` or `add.l x,p`.
    const bool movesPointer = (mnemonic == Add || mnemonic == Sub) && pointers[index(id)];
    if (movesPointer && !isImmediate(right) && !isFolded(right)) return selectPointerSum(id, mnemonic);
    if (function.isConstant(right)) return selectWithConstant(id, mnemonic);

    // eor cannot read memory, so a folded load goes into a register. The source is made before the copy, so that the
    // copy and the operation stand side by side for the peephole rules.
    const Place source = mnemonic == Eor && isFolded(right) ? in(inRegister(right)) : operand(right);
    copy(left, target, heldSize(id));
    emit(mnemonic, size(id), source, in(target));
}

// ext.l i; add.l i,p  ->  adda.w i,p, which extends the word itself. That saves 4 cycles and 2 bytes, and a copy of i.
// termOf() gives the register (`number`) that holds the addend: the word, if the addend is only that word's sign
// extension, and otherwise the long (`isLong`).
void Selector::selectPointerSum(ValueId id, Mnemonic mnemonic) {
    const Register target = registerOf(id);
    const Term term = termOf(function[id].operands[1]);
    copy(function[id].operands[0], target, Size::Long);

    if (term.isLong)
        emit(mnemonic, Size::Long, in(term.number), in(target));
    else
        emit(mnemonic == Add ? Adda : Suba, Size::Word, in(term.number), in(target));
}

void Selector::selectWithConstant(ValueId id, Mnemonic mnemonic) {
    const ir::Instruction& instruction = function[id];
    const uint64_t constant = function.constantOf(instruction.operands[1]);
    const Register target = registerOf(id);
    const bool isSum = mnemonic == Add || mnemonic == Sub;

    // A byte that is held as a word is masked as a word: `and.w #15,t` also clears the byte above it. So the copy need
    // not zero-extend.
    const bool isByteMask = mnemonic == And && size(id) == Size::Byte;
    copy(instruction.operands[0], target, isByteMask ? Size::Byte : heldSize(id));

    // eor #-1,t  ->  not t
    if (mnemonic == Eor && constant == ir::maskOf(instruction.type)) {
        emit(Not, size(id), target);
        return;
    }

    // or.l #$80,t  ->  or.w #$80,t, if the constant leaves the upper word alone. That saves 8 cycles and 2 bytes. A sum
    // cannot, since it may carry.
    Size used = isByteMask ? heldSize(id) : size(id);
    const uint64_t neutralWord = mnemonic == And ? 0xffff : 0;
    if (size(id) == Size::Long && !isSum && constant >> kWordBits == neutralWord) used = Size::Word;

    // add.l #100,t  ->  moveq #100,u; add.l u,t, which saves 4 cycles and 2 bytes. But addq is better still, and so is
    // lea for a pointer.
    const int32_t value = signExtended(static_cast<int32_t>(constant), used);
    const bool hasQuickForm = isSum && (std::abs(int64_t{value}) <= kLargestQuick || pointers[index(id)]);
    const bool loadsWithMoveq = used == Size::Long && fitsByte(value) && !hasQuickForm;
    const Place source = loadsWithMoveq ? in(temporary(Move, used, number(value))) : number(value);
    emit(mnemonic, used, source, in(target));
}

// Lsl, Lsr and Asr. In the IR, a count of the value's width or more shifts every bit out.
void Selector::selectShift(ValueId id, Mnemonic mnemonic) {
    const ValueId count = function[id].operands[1];
    const Register target = registerOf(id);
    copy(function[id].operands[0], target, heldSize(id));

    if (function.isConstant(count)) {
        // A logical shift by the width or more gives 0. An arithmetic one gives copies of the sign, as a shift by one
        // less than the width does already.
        const auto places = static_cast<uint32_t>(function.constantOf(count));
        const uint32_t width = bitsIn(size(id));
        if (places < width || mnemonic == Asr)
            shiftByConstant(mnemonic, size(id), std::min(places, width - 1), target);
        else
            emit(Move, heldSize(id), number(0), in(target));
        return;
    }

    // cmp.b #64,n; scc t; or.b n,t. A count of 64 or more becomes $ff, which the CPU takes as 63. That shifts every bit
    // out, as any count from the width up to 63 does unaided. A count is always a byte.
    Register places = inRegister(count);
    if (rangeOf(count).max >= kShiftModulus) {
        const Register clamped = routine.newRegister();
        emit(Cmp, Size::Byte, number(kShiftModulus), in(places));
        emit(Scc, Size::Byte, clamped).condition = Condition::Cc;
        emit(Or, Size::Byte, in(places), in(clamped));
        places = clamped;
    }
    emit(mnemonic, size(id), in(places), in(target));
}

// Shifts the register in place. The count is less than the size's width.
void Selector::shiftByConstant(Mnemonic mnemonic, Size size, uint32_t count, Register target) {
    if (size == Size::Long && count >= kWordBits) return shiftAcrossWords(mnemonic, count - kWordBits, target);

    // moveq #15,n; lsr.w n,t  ->  rol.w #1,t; and.w #1,t. That is 16 cycles for 40, but 2 bytes more.
    const uint32_t placesBack = bitsIn(size) - count;
    const uint32_t placesPerMask = size == Size::Word ? kPlacesPerWordMask : kPlacesPerByteMask;
    const bool mayRotate = !forSize() && mnemonic != Asr && size != Size::Long;
    if (mayRotate && count > placesBack + placesPerMask) {
        const uint32_t survivors = (1U << placesBack) - 1;
        emit(mnemonic == Lsl ? Ror : Rol, size, number(placesBack), in(target));
        emit(And, size, number(mnemonic == Lsl ? survivors << count : survivors), in(target));
        return;
    }

    // lsl.w #1,t  ->  add.w t,t: 4 cycles for 8. Two of those take 8 for 10, but are longer, and lose for a long.
    const bool addsTwice = count == 2 && size != Size::Long && !forSize();
    if (mnemonic == Lsl && (count == 1 || addsTwice)) {
        for (uint32_t done = 0; done < count; ++done) emit(Add, size, in(target), in(target));
    } else if (count > kLargestQuick) {
        emit(mnemonic, size, in(temporary(Move, Size::Byte, number(count))), in(target));
    } else if (count > 0) {
        emit(mnemonic, size, number(count), in(target));
    }
}

// Shifts a long by 16 + count places. A swap does the first 16 in 4 cycles instead of 32, and the rest is a word shift.
void Selector::shiftAcrossWords(Mnemonic mnemonic, uint32_t count, Register target) {
    const auto clearLowWord = [&] { emit(Move, Size::Word, number(0), in(target)).keepsUpper = true; };

    if (mnemonic == Lsl) {
        // lsl.w #count,t; swap t; clr.w t
        shiftByConstant(Lsl, Size::Word, count, target);
        emit(Swap, Size::Long, target);
        clearLowWord();
    } else if (mnemonic == Lsr) {
        // clr.w t; swap t; lsr.w #count,t
        clearLowWord();
        emit(Swap, Size::Long, target);
        shiftByConstant(Lsr, Size::Word, count, target);
    } else {
        // swap t; asr.w #count,t; ext.l t
        emit(Swap, Size::Long, target);
        shiftByConstant(Asr, Size::Word, count, target);
        emit(Ext, Size::Long, target);
    }
}

// The upper half of a word or a long.
void Selector::selectHigh(ValueId id) {
    const Register whole = inRegister(function[id].operands[0]);
    const Size wide = size(function[id].operands[0]);

    // lsr.w #8,t  ->  move.w t,-(sp); move.b (sp)+,t: 16 cycles for 22, but 2 bytes more. The stack pointer moves by 2
    // even for a byte, and the byte at the lower address is the high one. It does not zero-extend, as the shift does.
    if (heldSize(id) == Size::Byte && !forSize()) {
        emit(Move, Size::Word, in(whole), kPush);
        return define(id, temporary(Move, Size::Byte, kPop), Size::Byte);
    }

    // A swap alone will do, unless the result is held with zeros above it.
    const Register half = temporary(Move, wide, in(whole));
    if (wide == Size::Long && heldSize(id) == Size::Word) {
        emit(Swap, wide, half);
        return define(id, half, Size::Word);
    }

    shiftByConstant(Lsr, wide, bitsIn(size(id)), half);
    define(id, half, wide);
}

// Puts the high half in its place, and then moves the low half in under it.
void Selector::selectConcat(ValueId id) {
    const ValueId low = function[id].operands[0];
    const ValueId high = function[id].operands[1];
    const Register whole = routine.newRegister();
    const bool joinsBytes = size(high) == Size::Byte;

    if (function.isConstant(high)) {
        emit(Move, size(id), number(static_cast<int64_t>(function.constantOf(high) << bitsIn(size(high)))), in(whole));
    } else if (joinsBytes && !forSize()) {
        // A byte that is pushed lies in the upper half of a word: 16 cycles, where a move and lsl.w #8 take 26.
        emit(Move, Size::Byte, operand(high), kPush);
        emit(Move, Size::Word, kPop, in(whole));
    } else if (joinsBytes) {
        emit(Move, Size::Byte, operand(high), in(whole));
        emit(Lsl, Size::Word, number(bitsIn(Size::Byte)), in(whole));
    } else {
        emit(Move, Size::Word, operand(high), in(whole));
        emit(Swap, Size::Long, whole);
    }

    // The lsl leaves zeros below, so a low half of 0 is there already. The stack and the swap leave rubbish. A constant
    // high half leaves zeros too, but with a low half of 0 both would be constants, which the simplifier folds.
    const bool lowIsThere = joinsBytes && forSize() && function.isConstant(low, 0);
    if (!lowIsThere) emit(Move, size(low), operand(low), in(whole)).keepsUpper = true;
    define(id, whole, size(id));
}

}  // namespace poly8::m68k
