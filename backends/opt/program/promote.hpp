// Turns variables into SSA values, like LLVM's mem2reg and SROA, and removes the stores to variables that nothing
// loads.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

// `chosen` says, by index(FunctionId), which functions to change. If it is empty, all are.
ChangedFunctions promoteVariables(Module& module, const CallGraph& graph, const std::vector<bool>& chosen = {});

}  // namespace poly8::opt
