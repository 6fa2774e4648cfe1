// The variables that hold a program's state from frame to frame, which people watch in a debugger.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

// By index(SymbolId): whether it belongs to no sub, and carries a changing value round a loop that runs assembly, as a
// game's main loop does when it waits for the next frame. Only on the 6502, where no register outlasts assembly: the
// value needs memory anyway, so it may as well keep its own address and name.
std::vector<bool> findWatchedVariables(const Module& module, const CallGraph& graph, const std::vector<bool>& runsOnce);

}  // namespace poly8::opt
