// Which registers and flags a row of instructions still needs after each line.
#pragma once

#include "backends/mos6502/machine_code.hpp"

namespace poly8::mos6502 {

constexpr isa::Resources kNegativeAndZero = isa::kNegative | isa::kZero;

inline bool isBranch(const Line& line) { return line.role == Role::Instruction && line.mode == Mode::Relative; }
// To a label of the routine.
inline bool isLocalJump(const Line& line) {
    return line.is(Mnemonic::Jmp) && line.mode == Mode::Absolute && line.label != kNoLabel;
}
inline bool endsFlow(const Line& line) {
    return line.is(Mnemonic::Jmp) || line.is(Mnemonic::Rts) || line.is(Mnemonic::Bra) ||
           (isBranch(line) && line.flags != 0);
}

// With those of the code that a call, a return or a jump out leads to.
isa::Effects effectsOf(const Line& line);

std::vector<uint32_t> findLabels(const Lines& lines);       // by label: its line
std::vector<uint32_t> countReferences(const Lines& lines);  // by label
std::vector<isa::Resources> liveAfter(const Lines& lines);
uint32_t sizeOf(const Line& line);  // roughly: a cell or a scalar is taken to be in zero page

}  // namespace poly8::mos6502
