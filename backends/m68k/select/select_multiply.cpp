// The part of instruction selection that multiplies and divides. Most of those by constants are gone by this time (see
// prepare/expand.cpp).
//
// mulu and muls multiply two words into a long. divu and divs divide a long by a word, and leave the quotient in the
// low word and the remainder in the high one. What those cannot do goes to a routine in runtime_helpers.cpp.
//
// operand() gives a value as an immediate, a register or memory, and asWord() as a register whose low word holds it.
// define(id, register, size(id)) moves a finished value into its own register, and claims nothing of the bytes above
// it. A Range has unsigned bounds (`min`, `max`), signed bounds, and masks of the bits that are known to be `zeros` and
// `ones`.
#include "backends/m68k/select/selector.hpp"

namespace poly8::m68k {

using enum Mnemonic;
using ir::Op;

void Selector::selectMultiply(ValueId id) {
    const ValueId left = function[id].operands[0];
    const ValueId right = function[id].operands[1];
    const Register product = routine.newRegister();
    const auto multiplyWords = [&](Mnemonic mnemonic, const Place& first, const Place& second) {
        emit(Move, Size::Word, first, in(product));
        emit(mnemonic, Size::Word, second, in(product));
        define(id, product, size(id));
    };

    // The low bits of a product depend neither on the factors' higher bits nor on their signs, so either instruction is
    // right. mulu takes 2 cycles for each 1 in its source, and muls for each change between 0 and 1, which makes muls
    // the quicker one for a small negative factor. So bytes are multiplied with whatever lies above them in their
    // registers. That rubbish decides their time, and nothing can be preferred for them.
    if (size(id) != Size::Long) {
        const bool prefersSigned =
            size(id) == Size::Word && rangeOf(right).signedMin < 0 && rangeOf(right).fitsSigned(ir::Type::I8);
        const Place first = operand(left);
        const Place second = operand(right);
        return multiplyWords(prefersSigned ? Muls : Mulu, first, second);
    }

    // One instruction does for two longs if both are unsigned words, or both signed ones.
    const analysis::Range leftRange = rangeOf(left);
    const analysis::Range rightRange = rangeOf(right);
    const bool areUnsignedWords = leftRange.fitsUnsigned(ir::Type::I16) && rightRange.fitsUnsigned(ir::Type::I16);
    const bool areSignedWords = leftRange.fitsSigned(ir::Type::I16) && rightRange.fitsSigned(ir::Type::I16);
    if (areUnsignedWords || areSignedWords) {
        const Place first = in(asWord(left));
        const Place second = function.isConstant(right) ? operand(right) : in(asWord(right));
        return multiplyWords(areUnsignedWords ? Mulu : Muls, first, second);
    }

    const Place first = operand(left);
    const Place second = operand(right);
    callHelper(Helper::Multiply32, first, second, registerOf(id));
}

// A quotient or a remainder. One division gives both, so a block that wants both makes it once.
void Selector::selectDivide(ValueId id, Sign sign) {
    const ir::Instruction& instruction = function[id];
    const auto [entry, isNew] = divisions.try_emplace({sign, instruction.operands[0], instruction.operands[1]});
    if (isNew) entry->second = size(id) == Size::Long ? divideLongs(instruction, sign) : divideWords(instruction, sign);
    const Division division = entry->second;

    if (instruction.op == Op::UDiv || instruction.op == Op::SDiv) return define(id, division.quotient, size(id));
    if (division.remainder != kNoRegister) return define(id, division.remainder, size(id));

    // The swap is made in a copy, since the quotient may still be wanted.
    const Register remainder = temporary(Move, Size::Long, in(division.quotient));
    emit(Swap, Size::Long, remainder);
    define(id, remainder, size(id));
}

Selector::Division Selector::divideLongs(const ir::Instruction& instruction, Sign sign) {
    const Register quotient = routine.newRegister();
    const Register remainder = routine.newRegister();
    const Place dividend = operand(instruction.operands[0]);
    const Place divisor = operand(instruction.operands[1]);
    callHelper(sign == Sign::Signed ? Helper::DivideSigned32 : Helper::DivideUnsigned32, dividend, divisor, quotient,
               remainder);
    return {quotient, remainder};
}

// For bytes too. The divisor is extended to a word, and the dividend to a long.
Selector::Division Selector::divideWords(const ir::Instruction& instruction, Sign sign) {
    const ValueId left = instruction.operands[0];
    const ValueId right = instruction.operands[1];
    const bool isSigned = sign == Sign::Signed;
    const Register quotient = routine.newRegister();

    // The range of a constant is that constant, read with a sign or without.
    const analysis::Range range = rangeOf(right);
    Place divisor = number(isSigned ? range.signedMin : range.min);
    if (!function.isConstant(right))
        divisor = in(isSigned ? signExtendedTo(right, Size::Word) : zeroExtended(right, Size::Word));

    if (isSigned)
        emit(Move, Size::Long, in(signExtendedTo(left, Size::Long)), in(quotient));
    else
        copy(left, quotient, Size::Long);

    // The instruction traps on a zero divisor, where the IR's division does not, and it gives no result for -32768 /
    // -1. The helpers deal with both. The divisor may be -1 if its unsigned range reaches $ffff. Bytes cannot overflow,
    // since 128 fits the word that the instruction gives.
    const bool mayBeZero = range.min == 0;
    const bool mayOverflow = isSigned && range.max == UINT16_MAX && rangeOf(left).signedMin == INT16_MIN;
    if (mayBeZero || mayOverflow)
        callHelper(isSigned ? Helper::DivideSigned16 : Helper::DivideUnsigned16, in(quotient), divisor, quotient);
    else
        emit(isSigned ? Divs : Divu, Size::Word, divisor, in(quotient));
    return {.quotient = quotient};
}

}  // namespace poly8::m68k
