// The manual gives each flag as a formula over the sign bits of the operands and the result. Here the exact result is
// worked out in 64 bits instead: the carry says that it differs from the stored one when both are read as unsigned, and
// the overflow says the same when they are read as signed. A flag that the manual leaves undefined keeps its value.
#include "simulator/alu68000.hpp"

#include <array>

namespace poly8::simulator {
namespace {

using m68k::Mnemonic;
using m68k::Size;
using enum Mnemonic;

// The bits of the condition code register.
constexpr uint32_t kCarryBit = 0x01;
constexpr uint32_t kOverflowBit = 0x02;
constexpr uint32_t kZeroBit = 0x04;
constexpr uint32_t kNegativeBit = 0x08;
constexpr uint32_t kExtendBit = 0x10;

// A byte of two decimal digits: $42 is 42.
int fromDecimal(uint32_t digits) { return static_cast<int>(digits / 16 * 10 + digits % 16); }
uint32_t toDecimal(uint32_t number) { return number / 10 * 16 + number % 10; }

}  // namespace

uint32_t Alu68000::ccr() const {
    return extend * kExtendBit | negative * kNegativeBit | zero * kZeroBit | overflow * kOverflowBit |
           carry * kCarryBit;
}

void Alu68000::setCcr(uint32_t bits) {
    extend = (bits & kExtendBit) != 0;
    negative = (bits & kNegativeBit) != 0;
    zero = (bits & kZeroBit) != 0;
    overflow = (bits & kOverflowBit) != 0;
    carry = (bits & kCarryBit) != 0;
}

// The upper three bits of a condition's field choose a test, and the lowest negates it.
bool Alu68000::holds(m68k::Condition condition) const {
    // After a comparison, N is the sign of the difference, unless that overflowed and so has the wrong sign.
    const bool isSignedAtLeast = negative == overflow;
    const std::array<bool, 8> tests{
        true,                      // t, f
        !carry && !zero,           // hi, ls
        !carry,                    // cc, cs
        !zero,                     // ne, eq
        !overflow,                 // vc, vs
        !negative,                 // pl, mi
        isSignedAtLeast,           // ge, lt
        !zero && isSignedAtLeast,  // gt, le
    };

    const auto field = static_cast<size_t>(condition);
    const bool isNegated = field % 2 != 0;
    return tests[field / 2] != isNegated;
}

uint32_t Alu68000::operate(Mnemonic mnemonic, Size size, uint32_t source, uint32_t target) {
    switch (mnemonic) {
        case Add:
        case Addi:
        case Addq: return add(size, source, target, Direction::Add, ExtendFlag::Ignored);
        case Addx: return add(size, source, target, Direction::Add, ExtendFlag::Included);
        case Sub:
        case Subi:
        case Subq: return add(size, source, target, Direction::Subtract, ExtendFlag::Ignored);
        case Subx: return add(size, source, target, Direction::Subtract, ExtendFlag::Included);
        case Abcd: return addDecimal(source, target, Direction::Add);
        case Sbcd: return addDecimal(source, target, Direction::Subtract);

        // A negation subtracts its operand from 0.
        case Neg: return add(size, target, 0, Direction::Subtract, ExtendFlag::Ignored);
        case Negx: return add(size, target, 0, Direction::Subtract, ExtendFlag::Included);
        case Nbcd: return addDecimal(target, 0, Direction::Subtract);

        // A comparison is a subtraction that keeps both its target and X.
        case Cmp:
        case Cmpa:
        case Cmpi:
        case Cmpm: {
            const bool extendBefore = extend;
            add(size, source, target, Direction::Subtract, ExtendFlag::Ignored);
            extend = extendBefore;
            return target;
        }

        case And:
        case Andi: return test(size, target & source);
        case Or:
        case Ori: return test(size, target | source);
        case Eor:
        case Eori: return test(size, target ^ source);
        case Not: return test(size, ~target);
        case Tst: return test(size, target);
        case Tas: return test(size, target) | 0x80;  // the flags are those of the byte before its top bit is set
        case Ext: {
            const Size half = size == Size::Long ? Size::Word : Size::Byte;
            return test(size, static_cast<uint32_t>(signExtended(target, half)));
        }
        default: return operateOnBit(mnemonic, size, source, target);
    }
}

// Btst, bset, bclr and bchg. The bit's number wraps to the operand's size. Z tells what the bit was before, and no
// other flag changes. The result of btst is not used.
uint32_t Alu68000::operateOnBit(Mnemonic mnemonic, Size size, uint32_t number, uint32_t target) {
    const uint32_t bit = 1U << number % (8 * bytesOf(size));
    zero = (target & bit) == 0;
    if (mnemonic == Bset) return target | bit;
    if (mnemonic == Bclr) return target & ~bit;
    return target ^ bit;
}

uint32_t Alu68000::add(Size size, uint32_t source, uint32_t target, Direction direction, ExtendFlag extendFlag) {
    const auto factor = static_cast<int64_t>(direction);
    const bool includesExtend = extendFlag == ExtendFlag::Included;
    const int64_t carryIn = includesExtend && extend ? 1 : 0;
    const int64_t unsignedSum = target + factor * (source + carryIn);
    const int64_t signedSum = signExtended(target, size) + factor * (signExtended(source, size) + carryIn);

    // Addx, subx and negx can clear Z but never set it, so after a chain of them it tells if the whole number is zero.
    const bool mayBeZero = zero || !includesExtend;
    const uint32_t result = test(size, static_cast<uint32_t>(unsignedSum));
    zero &= mayBeZero;

    overflow = signedSum != signExtended(result, size);
    carry = unsignedSum != result;
    extend = carry;
    return result;
}

// Abcd, sbcd and nbcd always include X, and treat Z as addx does. Only valid digits give the real CPU's result.
uint32_t Alu68000::addDecimal(uint32_t source, uint32_t target, Direction direction) {
    const int sum = fromDecimal(target) + static_cast<int>(direction) * (fromDecimal(source) + (extend ? 1 : 0));

    // The 200 keeps the dividend positive even for the byte $ff, which is read as 165.
    const auto wrapped = static_cast<uint32_t>((sum + 200) % 100);
    carry = sum < 0 || sum > 99;
    extend = carry;
    zero &= wrapped == 0;
    return toDecimal(wrapped);
}

// It goes one bit at a time, as the CPU does, so a count beyond the operand's width needs no case of its own.
uint32_t Alu68000::shift(Mnemonic mnemonic, Size size, uint32_t count, uint32_t value) {
    const bool goesLeft = mnemonic == Asl || mnemonic == Lsl || mnemonic == Rol || mnemonic == Roxl;
    const bool rotates = mnemonic == Rol || mnemonic == Ror;
    const bool rotatesThroughExtend = mnemonic == Roxl || mnemonic == Roxr;
    const uint32_t signBit = signBitOf(size);

    // C is the last bit that went out. After a count of 0 it is clear, except that roxl and roxr copy X to it.
    bool bitOut = rotatesThroughExtend && extend;
    bool signChanged = false;
    for (; count > 0; --count) {
        const bool wasNegative = (value & signBit) != 0;
        bitOut = goesLeft ? wasNegative : (value & 1) != 0;

        bool bitIn = mnemonic == Asr && wasNegative;
        if (rotates) bitIn = bitOut;
        if (rotatesThroughExtend) bitIn = extend;

        if (goesLeft)
            value = (value << 1 | (bitIn ? 1 : 0)) & maskOf(size);
        else
            value = value >> 1 | (bitIn ? signBit : 0);
        signChanged |= wasNegative != ((value & signBit) != 0);
        if (!rotates) extend = bitOut;
    }

    // Only asl sets V, and does so if the sign changed at any step, even if it changed back.
    test(size, value);
    overflow = mnemonic == Asl && signChanged;
    carry = bitOut;
    return value;
}

uint32_t Alu68000::multiply(Mnemonic mnemonic, uint32_t source, uint32_t target) {
    if (mnemonic == Mulu) return test(Size::Long, source * (target & 0xffff));
    return test(Size::Long, static_cast<uint32_t>(signExtended(source, Size::Word) * signExtended(target, Size::Word)));
}

// Like C++, the 68000 rounds a quotient towards zero, and gives the remainder the sign of the dividend.
std::optional<uint32_t> Alu68000::divide(Mnemonic mnemonic, uint32_t source, uint32_t target) {
    const bool isSigned = mnemonic == Divs;
    const int64_t dividend = isSigned ? int64_t{signExtended(target, Size::Long)} : target;
    const int64_t divisor = isSigned ? int64_t{signExtended(source, Size::Word)} : source;
    const int64_t quotient = dividend / divisor;

    carry = false;
    overflow = isSigned ? quotient != static_cast<int16_t>(quotient) : quotient > 0xffff;
    if (overflow) return std::nullopt;

    // The flags are those of the quotient alone.
    return static_cast<uint32_t>(dividend % divisor) << 16 | test(Size::Word, static_cast<uint32_t>(quotient));
}

}  // namespace poly8::simulator
