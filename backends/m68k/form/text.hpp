// A Routine as text, which can be read back, so that a pass is tested alone. Steps are in Motorola's syntax.
//
//     routine main.sum
//     parameters v16.l v17.w
//     results v18.w
//     loop L0 header b1 preheader b0
//     b0:
//         move.w #0,v18
//         bra -> b1
//     b1: runs 8 in L0
//         move.l #0,v19
//         move.b near:@main.table(v16),v19 keeps-upper
//         move.w v19,d0
//         jsr @main.weigh reads d0.w gives d0.w clobbers d0/d1
//         add.w d0,v18
//         cmp.w v17,v18
//         bcs -> b1 b2
//     b2:
//         rts
//
// vN is a virtual register, @NAME a symbol, {d2/a1} a movem's list, and `none` the place of an unused parameter.
// `volatile:` and `near:` before an operand are the flags of its Place.
//
// The other words stand for the fields in routine.hpp, and are left out where those have their defaults:
//
//     routine NAME [pinned] [for-size] [laid-out]      laid-out: the blocks are listed as they lie in memory
//     receives LANES
//     loop L1 header BLOCK [preheader BLOCK] [parent L0]
//     BLOCK: [runs NUMBER] [in L0] [label @NAME] [outside-entry]
//     jsr [TARGET] [reads LANES] [gives LANES] [clobbers REGISTERS] [saves PORT]... [no-saving] [reenters] [may-jump]
//         [asm NUMBER]... [pasted]
//
// LANES is a list such as d0.w/a0.l/ccr, and REGISTERS one such as d0/a0, or `all`. An rts, and a jmp that has no
// successors, take the same words as jsr.
#pragma once

#include <string>
#include <string_view>

#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

// What a Routine does not know of itself.
struct Names {
    std::string_view routine;
    const assembler::Program& symbols;
};

std::string print(const Routine& routine, const Names& names);
std::string registerName(Register number);  // "d0", "a7", "v16"

// Adds the symbols that the text names to `symbols`. Source positions and the routine's name are not read. Faulty text
// throws InternalError, but text that only describes a faulty routine does not: that is for `verify`.
Routine read(std::string_view text, assembler::Program& symbols);

}  // namespace poly8::m68k
