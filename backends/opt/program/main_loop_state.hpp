// Finds the globals that hold a game's state from frame to frame, which promoteVariables() leaves in memory so that
// people can watch them in an emulator's debugger:
//
//     ubyte hero_x
//     sub start() {
//         repeat {
//             sys.waitvsync()
//             hero_x++
//         }
//     }
//
// `start` runs once and is the only user of `hero_x`, so the variable could become an SSA value, and would lose its
// label. On the 6502 that gains little. No register survives a call of assembly, so the value would be spilled to
// memory anyway.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

// By index(SymbolId): whether it belongs to no sub, and carries a changing value round an outermost loop that runs
// assembly. All are false except on the 6502. `runsOnce` is from findFunctionsRunOnce().
std::vector<bool> findMainLoopState(const Module& module, const CallGraph& graph, const std::vector<bool>& runsOnce);

}  // namespace poly8::opt
