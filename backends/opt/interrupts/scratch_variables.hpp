// Decides which local variables an interrupt handler should have to itself, and gives them the trait Scratch.
//
// Prog8's locals are static. If a handler calls a sub that the main program is in the middle of, both calls use the
// same bytes. Whether that is wanted depends on the variable:
//
//     sub next_label(ubyte kind) -> ubyte {
//         ubyte[4] digits             ; each call fills it before reading it: working storage, so Scratch
//         ubyte @dirty serial         ; each call reads what the last one left: state, which all calls must share
//         serial++
//         for ubyte i in 0 to 3
//             digits[i] = kind + i
//         ...
//
// Later passes give a handler its own copy of a Scratch variable, or have its guard save and restore it. Locals that
// have already become SSA values are not seen here, and need nothing.
#pragma once

#include <map>

#include "backends/opt/interrupts/analysis/threads.hpp"

namespace poly8::opt {

// An array or a @dirty variable that a call begins by filling is only probably working storage: the call may leave part
// of it as it was, or the next call may rely on it. So it is saved only when a call of its sub is really interrupted,
// and otherwise keeps what the handler wrote. This maps each such variable to a byte that counts its sub's active
// calls.
using ActiveCallCounters = std::map<SymbolId, SymbolId>;

// It adds code only to keep those counters, so if it returns none, only traits have changed.
ActiveCallCounters markScratchVariables(Module& module, const CallGraph& callGraph, const Threads& threads);

}  // namespace poly8::opt
