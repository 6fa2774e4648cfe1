// How the 68000 encodes its instructions, for the encoder and the decoder alone.
//
// An instruction is an opcode word and up to four extension words. A form is one layout of the opcode word: its fixed
// bits, a field for the size, and a field for each operand. A mnemonic has as many forms as it has layouts.
//
//     add.w 4(a0),d1      1101 001 0 01 101 000    0000 0000 0000 0100
//                              |     |  |   |      the displacement
//                              |     |  +---+--    Field::Address: mode 5 (Displacement), register 0
//                              |     +---------    SizeField::Bits6And7: Word
//                              +---------------    Field::High: register 1
//
// Extension words follow in the order of the operands, except that movem's list of registers always comes first.
#pragma once

#include <cstdint>
#include <span>

#include "machine/isa/m68k_instruction.hpp"

namespace poly8::m68k::encoding {

// A set, with bit N for Mode N.
using Modes = uint32_t;

constexpr Modes only(Mode mode) { return 1U << static_cast<unsigned>(mode); }

// An effective address has 3 bits for the mode and 3 for a register. The seven modes that have a register are encoded
// as their number in Mode. The other five share the mode 7, and count from 0 in the register's bits.
constexpr unsigned kModeWithoutRegister = 7;
constexpr unsigned kModesWithoutRegister = 5;
static_assert(static_cast<unsigned>(Mode::AbsoluteWord) == kModeWithoutRegister);
static_assert(static_cast<unsigned>(Mode::Immediate) == kModeWithoutRegister + kModesWithoutRegister - 1);

// The extension word of an indexed mode has the index register in bits 12-15, and the displacement in bits 0-7.
constexpr unsigned kIndexRegisterShift = 12;
constexpr unsigned kLongIndexBit = 0x800;

// Bcc, Dbcc and Scc have their Condition in bits 8-11 of the opcode word.
constexpr unsigned kConditionShift = 8;

constexpr bool hasCondition(Mnemonic mnemonic) {
    return mnemonic == Mnemonic::Bcc || mnemonic == Mnemonic::Dbcc || mnemonic == Mnemonic::Scc;
}

// Where an operand goes. The bits are those of the opcode word.
enum class Field : uint8_t {
    Implied,          // nowhere: the opcode says it, or there is no operand
    Address,          // an effective address: its mode in bits 3-5, its register in bits 0-2
    MoveDestination,  // an effective address: its mode in bits 6-8, its register in bits 9-11
    Low,              // a register in bits 0-2
    High,             // a register in bits 9-11
    Quick,            // 1 to 8 in bits 9-11, with 8 written as 0
    SignedByte,       // in bits 0-7
    Vector,           // a trap's number in bits 0-3
    Number,           // extension words of the instruction's size
    BitNumber,        // the low byte of an extension word
    Word,             // an extension word
    ShortBranch,      // a displacement in bits 0-7
    WordBranch,       // a displacement in an extension word
    List,             // an extension word that comes before all others
};

// What a form accepts as one of its operands. Only an effective address encodes its mode, so a slot with any other
// field has exactly one.
struct Slot {
    Modes modes = only(Mode::None);
    Field field = Field::Implied;
};

// Where the size goes.
enum class SizeField : uint8_t {
    Fixed,      // nowhere: the form has only one
    Bits6And7,  // 0 is a byte, 1 a word and 2 a long
    Bit6,       // set for a long, clear for a word
    Bit8,       // likewise
    Move,       // bits 12 and 13: 1 is a byte, 3 a word and 2 a long
};

struct Sizes {
    uint8_t allowed;  // bit N for Size N
    SizeField field = SizeField::Fixed;

    constexpr bool allows(Size size) const { return (allowed >> static_cast<unsigned>(size) & 1) != 0; }
};

struct Form {
    Mnemonic mnemonic;
    uint16_t opcode;  // with zeros in every field
    Sizes sizes;
    Slot first = {};
    Slot second = {};
};

std::span<const Form> allForms();

// The form that takes this mnemonic with this size and these modes, or null.
const Form* formOf(const Instruction& instruction);

// The form's opcode word with the size filled in, and zeros in the other fields.
constexpr unsigned sizedOpcode(const Form& form, Size size) {
    const bool isLong = size == Size::Long;
    switch (form.sizes.field) {
        case SizeField::Fixed: break;
        case SizeField::Bits6And7: return form.opcode | static_cast<unsigned>(size) << 6;
        case SizeField::Bit6: return form.opcode | (isLong ? 0x40U : 0U);
        case SizeField::Bit8: return form.opcode | (isLong ? 0x100U : 0U);
        case SizeField::Move:
            if (size == Size::Byte) return form.opcode | 0x1000U;
            return form.opcode | (isLong ? 0x2000U : 0x3000U);
    }
    return form.opcode;
}

// Turns a RegisterSet into movem's extension word, or back. Bit 0 of that word is the register that is moved first. A
// store to -(An) goes downwards from a7, so its bits are in the opposite order.
uint16_t listBits(const Instruction& instruction, uint16_t bits);

}  // namespace poly8::m68k::encoding
