// Identical code folding: calls of functions that differ only in name all go to one of them. The others are left
// without calls, for pruneSymbols() to remove.
#pragma once

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

bool foldIdenticalFunctions(Module& module, const CallGraph& graph);

}  // namespace poly8::opt
