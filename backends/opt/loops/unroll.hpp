// Loop unrolling, for the innermost loops of the whole program, which compete for the budget.
#pragma once

#include <vector>

#include "backends/opt/budget.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

enum class Unrolling : uint8_t {
    Full,     // a copy for each trip, and no loop is left
    Partial,  // several copies in the loop, which share one test
};

// `calls` is from callFrequencies().
ChangedFunctions unrollLoops(const Context& context, const std::vector<double>& calls, Budget& budget, Unrolling how);

}  // namespace poly8::opt
