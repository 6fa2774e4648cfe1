// How a 68000 instruction is written in the assembler's Instruction.
//
// Its small fields hold the enums of machine/isa/m68k_instruction.hpp: `operation` a Mnemonic, `width` a Size,
// `condition` a Condition, and each operand's `mode` a Mode. Unlike an m68k::Instruction, it has expressions for its
// values, and it may leave open what depends on them. The assembler then takes the shortest form that fits:
//
//     the mode kAnyAddress                            becomes a short or a long address
//     a branch with Size::None                        becomes a short branch, a word branch or a jmp
//     adda, cmpa or movea #value with Size::None      takes a word if that holds the value, and otherwise a long
#pragma once

#include "backends/assembler/instruction_set.hpp"
#include "machine/isa/m68k_instruction.hpp"

namespace poly8::assembler {

// An address of either width. It is no mode of the CPU, so it has the first number that m68k::Mode does not use.
constexpr auto kAnyAddress = static_cast<m68k::Mode>(static_cast<uint8_t>(m68k::Mode::None) + 1);

// Added to the number of an index register, 0 to 15, if all 32 bits of it count: (a0,d1.l) as against (a0,d1.w).
constexpr uint8_t kLongIndex = 16;

// An instruction's flags, each of which allows a further short form.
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

// The CPU's own instruction, with these values for the operands, and with the widest form of all that is still open.
m68k::Instruction concrete(const Instruction& instruction, int32_t first = 0, int32_t second = 0);

const InstructionSet& m68000InstructionSet();

// Motorola syntax. These are InstructionSet's isMnemonic, parse and print.
bool isM68kMnemonic(std::string_view word);
Instruction parseM68k(std::string_view word, std::string_view operands, const Evaluate& evaluate);
std::string printM68k(const Instruction& instruction, std::string_view bytes, Syntax syntax,
                      const std::function<std::string(const Expression&)>& spell);

// In lower case, with its condition but no size: "dbne".
std::string spelling(m68k::Mnemonic mnemonic, m68k::Condition condition);

}  // namespace poly8::assembler
