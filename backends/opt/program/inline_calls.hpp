// Inlining.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/budget.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

// Inlines where that makes the program smaller.
ChangedFunctions inlineSmallCalls(const Context& context, const CallGraph& graph);

// Inlines for speed, as far as the budget goes. `calls` is from callFrequencies().
ChangedFunctions inlineHotCalls(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                                Budget& budget);

}  // namespace poly8::opt
