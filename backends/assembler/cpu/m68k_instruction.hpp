// How a 68000 instruction is written in the assembler's Instruction.
//
// Forms are chosen at layout. kAnyAddress becomes a short or long address. A branch with Size::None becomes a short
// one, a word one, or a jmp. An adda, cmpa or movea of an immediate with Size::None takes a word if that holds it.
#pragma once

#include "backends/assembler/instruction_set.hpp"
#include "machine/isa/m68k_instruction.hpp"

namespace poly8::assembler {

constexpr auto kAnyAddress = static_cast<m68k::Mode>(static_cast<uint8_t>(m68k::Mode::None) + 1);
constexpr uint8_t kLongIndex = 16;  // added to an operand's index register

// An instruction's flags.
constexpr uint8_t kMayBePcRelative = 1;  // kAnyAddress may also become label(pc)
constexpr uint8_t kMayBeQuick = 2;       // a small immediate makes it addq, subq or moveq
constexpr uint8_t kMayDropZero = 4;      // 0(a0) becomes (a0)

inline Operand m68kOperand(m68k::Mode mode, uint8_t base = 0, Expression expression = {}, uint8_t index = 0) {
    return {.mode = static_cast<uint8_t>(mode), .base = base, .index = index, .expression = expression};
}

inline Instruction m68000(m68k::Mnemonic mnemonic, m68k::Size size = m68k::Size::None,
                          Operand first = m68kOperand(m68k::Mode::None), Operand second = m68kOperand(m68k::Mode::None),
                          m68k::Condition condition = m68k::Condition::T) {
    return {.operation = static_cast<uint8_t>(mnemonic),
            .width = static_cast<uint8_t>(size),
            .condition = static_cast<uint8_t>(condition),
            .operands = {first, second}};
}

// With these operand values, and the widest form of all that is still open.
m68k::Instruction concrete(const Instruction& instruction, int32_t first = 0, int32_t second = 0);

// Motorola syntax. These are InstructionSet's isMnemonic, parse and print.
bool isM68kMnemonic(std::string_view word);
Instruction parseM68k(std::string_view word, std::string_view operands, const Evaluate& evaluate);
std::string printM68k(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                      const std::function<std::string(const Expression&)>& spell);

// In lower case, with its condition but no size: "dbne".
std::string spelling(m68k::Mnemonic mnemonic, m68k::Condition condition);

}  // namespace poly8::assembler
