// Turns variables into SSA values.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

// `chosen` is by index(FunctionId), and may be empty for all functions.
ChangedFunctions promoteVariables(Module& module, const CallGraph& graph, const std::vector<bool>& chosen = {});

}  // namespace poly8::opt
