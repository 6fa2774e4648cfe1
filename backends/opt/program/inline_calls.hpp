// Inlining, in two passes: one for the calls that cost no room, and one that spends -O2's budget on the hottest of the
// others. A callee that has lost all its calls is left for pruneSymbols().
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/budget.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

// Inlines where that makes the program no larger. At -O2 it also inlines the subs that are declared `inline`.
ChangedFunctions inlineSmallCalls(const Context& context, const CallGraph& graph);

// Inlines for speed, as far as the budget goes. `calls` is from callFrequencies().
ChangedFunctions inlineHotCalls(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                                Budget& budget);

}  // namespace poly8::opt
