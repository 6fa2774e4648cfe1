// The machine-level forms as text, for `--emit 6502-PASS`, for the verifier's messages and for tests.
//
// A Routine:
//
//     parameters %0, %1
//     pointer %2, %3
//     b0: root
//         %2, c0 = add %0, #<table, clc
//         %3 = add %1, #>table, c0
//         jump #0 -> b1
//     b1(%4): trips=8
//         %5 = copy [(%2,%3),%4]
//         [$d020]! = copy %5
//         call chrout A=%5 clobbers=AXY
//         %6{1..8} = add %4, #1, clc leaves=clear
//         compare %6, #8 -> b1, b2, b1
//     b2:
//         return
//
// | Text | Meaning |
// |---|---|
// | `#5`, `#<table`, `#>table` | A literal, and the halves of an address |
// | `%4`, `%4@counter`, `%4{0..7}` | A Variable; one with a home; the bounds of one, where it is defined |
// | `c0`, `clc`, `sec` | A Carry, and the literal carries 0 and 1 |
// | `[table+1]`, `[table,%4]`, `[(%2,%3),%4]` | Memory. A `!` follows if it is not plain, and `!!` if it is exact |
// | `A=%5`, `C=c0`, `P=%7`, `[cell]=%8` | Passed in a register, the carry, the status byte or memory |
// | `gives ...` | What a call or an Enter defines |
// | `-> b1, b2, b1` | A terminator's targets, by outcome |
//
// Variables and carries are numbered in the order of their definitions, so the text does not depend on what was
// removed. Lines are printed as assembly, where `%4` stands for a home that is not yet chosen:
//
//     L1:
//         lda (%2),y
//         jsr chrout  ; passes=A clobbers=AXY
//         bne L1
#pragma once

#include <string>

#include "backends/ir/module.hpp"
#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

std::string print(const ir::Module& module, const Routine& routine);

// The routine gives the Variables the numbers that they have in its own text.
std::string print(const ir::Module& module, const Routine& routine, const std::vector<SelectedBlock>& blocks);
std::string print(const ir::Module& module, const Routine& routine, const Lines& lines);

// For lines that name no Variable any more.
std::string print(const ir::Module& module, const Lines& lines);

}  // namespace poly8::mos6502
