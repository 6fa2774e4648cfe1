// How a 6502 instruction is written in the assembler's Instruction.
//
//     operation                the isa::Mnemonic
//     operands[0]              the isa::Mode and the operand
//     condition                the bit number of rmb, smb, bbr and bbs
//     operands[1].expression   the target of bbr and bbs
//
// Ask for Absolute, AbsoluteX or AbsoluteY: the assembler chooses the zero page form when the address allows it. A
// branch may have any distance, since one that cannot reach becomes the opposite branch over a jmp.
#pragma once

#include "backends/assembler/program.hpp"
#include "machine/isa/mos6502.hpp"

namespace poly8::assembler {

// An instruction's flags.
constexpr uint8_t kKeepMode = 1;     // no zero page form, as for an index that could carry out of zero page
constexpr uint8_t kAlwaysTaken = 2;  // a conditional branch that stands for a jmp, and becomes one if it is far

inline Instruction mos6502(isa::Mnemonic mnemonic, isa::Mode mode = isa::Mode::Implied, Expression operand = {},
                           uint8_t flags = 0) {
    return {.operation = static_cast<uint8_t>(mnemonic),
            .flags = flags,
            .operands = {Operand{.mode = static_cast<uint8_t>(mode), .expression = operand}}};
}

inline isa::Mnemonic mnemonicOf(const Instruction& instruction) {
    return static_cast<isa::Mnemonic>(instruction.operation);
}
inline isa::Mode modeOf(const Instruction& instruction) { return static_cast<isa::Mode>(instruction.operands[0].mode); }

}  // namespace poly8::assembler
