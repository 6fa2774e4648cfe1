// Saves large structs for recursion on the 6502, whose stack of 256 bytes would hold few of them, or none. Each gets a
// *store* in ordinary memory, with room for a fixed number of levels, and two routines:
//
//     save:      if level == kLevels, overflow          restore:   copy store[level - 1] to the variable
//                level += 1                                        level -= 1
//                copy the variable to store[level - 1]
//
// A level is taken before it is written and given back after it is read, so an interrupt handler may use the store too.
#pragma once

#include <optional>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// Null if the CPU's stack serves the variable better.
std::optional<LevelStore> levelStoreOf(Lowering& lowering, SymbolId variable);

}  // namespace poly8::lower
