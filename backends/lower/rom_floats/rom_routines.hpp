// The library's side of floats through the BASIC ROM: the block `prog8_rom_math`, as lowering uses it.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The sub that takes the place of one of `floats` while the ROM's floats are used. Null if there is none.
sema::Sub* romSubstituteFor(Lowering& lowering, const sema::Sub& sub);

// Whether the sub is one of that block, and touches none of the program's memory.
bool onlyComputes(const sema::Sub& sub);

// Reaches the ROM's routines that load and store its accumulators, which a pass after the optimizer will call. If the
// program has turned out to have no floats, it ends the use of the ROM instead.
void reachFloatMovers(Lowering& lowering);

}  // namespace poly8::lower
