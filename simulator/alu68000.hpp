// The arithmetic of the simulated 68000: results and condition codes, as the Programmer's Reference Manual defines
// them. It knows nothing of operands, memory or time. Values come in and go out zero-extended from their size.
#pragma once

#include <cstdint>
#include <optional>

#include "machine/isa/m68k_instruction.hpp"

namespace poly8::simulator {

inline uint32_t signBitOf(m68k::Size size) { return 1U << (8 * bytesOf(size) - 1); }
inline uint32_t maskOf(m68k::Size size) { return 2 * signBitOf(size) - 1; }

// Flipping the sign bit and then subtracting it borrows through all higher bits exactly if it was set.
inline int32_t signExtended(uint32_t value, m68k::Size size) {
    return static_cast<int32_t>(((value & maskOf(size)) ^ signBitOf(size)) - signBitOf(size));
}

class Alu68000 {
public:
    // X is a second carry, for arithmetic on several words. Moves, logic and comparisons leave it alone.
    bool extend = false;
    bool negative = false;
    bool zero = false;
    bool overflow = false;
    bool carry = false;

    // The flags as the low byte of the status register.
    uint32_t ccr() const;
    void setCcr(uint32_t bits);

    bool holds(m68k::Condition condition) const;

    // Sets the flags as tst does, and as every move and logical operation does. Gives the value, cut to the size.
    uint32_t test(m68k::Size size, uint32_t value) {
        negative = (value & signBitOf(size)) != 0;
        zero = (value & maskOf(size)) == 0;
        overflow = false;
        carry = false;
        return value & maskOf(size);
    }

    // Additions, comparisons, logic and the instructions on a bit. One with a lone operand has it in `target`.
    uint32_t operate(m68k::Mnemonic mnemonic, m68k::Size size, uint32_t source, uint32_t target);

    // Shifts and rotations.
    uint32_t shift(m68k::Mnemonic mnemonic, m68k::Size size, uint32_t count, uint32_t value);

    // Muls or mulu: the product of the two low words, as a long.
    uint32_t multiply(m68k::Mnemonic mnemonic, uint32_t source, uint32_t target);

    // Divs or divu of a long by a word that is not 0: the remainder in the high word and the quotient in the low one.
    // Null if the quotient does not fit.
    std::optional<uint32_t> divide(m68k::Mnemonic mnemonic, uint32_t source, uint32_t target);

private:
    // The value is the factor of the source.
    enum class Direction : int8_t { Add = 1, Subtract = -1 };
    enum class ExtendFlag : uint8_t { Ignored, Included };

    uint32_t add(m68k::Size size, uint32_t source, uint32_t target, Direction direction, ExtendFlag extendFlag);
    uint32_t addDecimal(uint32_t source, uint32_t target, Direction direction);
    uint32_t operateOnBit(m68k::Mnemonic mnemonic, m68k::Size size, uint32_t number, uint32_t target);
};

}  // namespace poly8::simulator
