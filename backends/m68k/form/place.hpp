// The operands of the 68000 generator's machine code. A Place is one of the CPU's addressing modes, but its registers
// may be virtual and its number may be relative to a symbol.
#pragma once

#include <cstdint>

#include "backends/assembler/cpu/m68k_instruction.hpp"

namespace poly8::m68k {

// 0 to 7 are d0 to d7, and 8 to 15 are a0 to a7. These are the real registers; all higher numbers are virtual.
using Register = uint32_t;
constexpr Register kFirstVirtual = 16;
constexpr Register kNoRegister = UINT32_MAX;
constexpr RegisterSet kAllRegisters = 0x7fff;  // but for a7, the stack pointer

constexpr bool isVirtual(Register number) { return number >= kFirstVirtual && number != kNoRegister; }
constexpr bool isDataRegister(Register number) { return number < kA0; }
constexpr bool isAddressRegister(Register number) { return number >= kA0 && number < kFirstVirtual; }
constexpr RegisterSet setOf(Register real) { return static_cast<RegisterSet>(1U << real); }

// As signed numbers, which is how the CPU takes displacements, short addresses and the operand of moveq.
constexpr bool fitsByte(int64_t value) { return value == static_cast<int8_t>(value); }
constexpr bool fitsWord(int64_t value) { return value == static_cast<int16_t>(value); }

// addq, subq and the shifts hold a number from 1 to this in the instruction word itself.
constexpr int32_t kLargestQuick = 8;

// The value's low `size` bytes, as a signed number.
constexpr int32_t signExtended(int32_t value, Size size) {
    if (size == Size::Byte) return static_cast<int8_t>(value);
    if (size == Size::Word) return static_cast<int16_t>(value);
    return value;
}

// Byte, Word and Long compare as their widths do. Size::None must not be compared.
constexpr Size sizeOfBytes(uint32_t bytes) {
    if (bytes == 1) return Size::Byte;
    return bytes == 2 ? Size::Word : Size::Long;
}

inline uint32_t bitsIn(Size size) { return 8 * bytesOf(size); }

enum class Kind : uint8_t {
    None,
    Register,       // d0
    Immediate,      // #symbol+value
    Ccr,            // the flags
    List,           // d0/d1/a2, for movem
    Absolute,       // symbol+value
    Indirect,       // symbol+value(base)
    PostIncrement,  // (base)+
    PreDecrement,   // -(base)
    Indexed,        // value(base,index)
};

struct Place {
    Kind kind = Kind::None;
    bool longIndex = false;   // otherwise the index is the register's low word, sign-extended
    bool isNear = false;      // symbol + value is sure to fit a signed word, so it can serve as a displacement
    bool isVolatile = false;  // a device or an interrupt handler may notice the access, so it must happen as it is
    Register base = kNoRegister;
    Register index = kNoRegister;
    assembler::SymbolId symbol = assembler::SymbolId::None;
    int32_t value = 0;  // added to the symbol. For a List, the RegisterSet

    bool operator==(const Place&) const = default;

    bool isRegister() const { return kind == Kind::Register; }
    bool is(Register number) const { return isRegister() && base == number; }
    bool inAddressRegister() const { return isRegister() && isAddressRegister(base); }
    bool inVirtualRegister() const { return isRegister() && isVirtual(base); }
    bool mentions(Register number) const { return base == number || index == number; }

    bool hasSymbol() const { return symbol != assembler::SymbolId::None; }
    bool isNumber() const { return kind == Kind::Immediate && !hasSymbol(); }
    bool isNumber(int32_t number) const { return isNumber() && value == number; }
    bool isAddressConstant() const { return kind == Kind::Immediate && hasSymbol(); }

    bool movesPointer() const { return kind == Kind::PostIncrement || kind == Kind::PreDecrement; }
    bool isThroughRegister() const { return kind == Kind::Indirect || kind == Kind::Indexed || movesPointer(); }
    bool isMemory() const { return kind == Kind::Absolute || isThroughRegister(); }
};

inline Place in(Register number) { return {.kind = Kind::Register, .base = number}; }
inline Place number(int64_t value) { return {.kind = Kind::Immediate, .value = static_cast<int32_t>(value)}; }
inline Place at(Register base, int32_t offset = 0) { return {.kind = Kind::Indirect, .base = base, .value = offset}; }

inline Place absolute(assembler::SymbolId symbol, int32_t offset = 0) {
    return {.kind = Kind::Absolute, .symbol = symbol, .value = offset};
}

// The address of an Absolute place, as a constant.
inline Place immediate(Place address) {
    address.kind = Kind::Immediate;
    return address;
}

constexpr Place kPush{.kind = Kind::PreDecrement, .base = kStackPointer};
constexpr Place kPop{.kind = Kind::PostIncrement, .base = kStackPointer};
constexpr Place kCcr{.kind = Kind::Ccr};

// Replaces each register r in the place by renaming(r).
template <typename Renaming>
void rename(Place& place, Renaming renaming) {
    if (place.base != kNoRegister) place.base = renaming(place.base);
    if (place.index != kNoRegister) place.index = renaming(place.index);
}

}  // namespace poly8::m68k
