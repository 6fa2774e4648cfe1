// Function specialization: calls that pass the same useful constants get a copy of the callee to themselves.
#pragma once

#include <vector>

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/budget.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

// It only redirects the calls; simplifySignatures() then puts the constants in. `calls` is from callFrequencies().
bool cloneForConstants(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                       Budget& budget);

}  // namespace poly8::opt
