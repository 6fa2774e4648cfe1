// Carries the ranges of values between functions, through arguments, results and variables.
#pragma once

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

void propagateRanges(Module& module, const CallGraph& graph);

}  // namespace poly8::opt
