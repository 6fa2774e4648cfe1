// The natural loops of a function, with their trip counts, and estimates of how often its blocks run.
// support/graph/loop_forest.hpp defines the terms, and has the queries: loopOf(), contains(), isHeader() and so on.
#pragma once

#include <optional>
#include <vector>

#include "backends/analysis/function/control_flow.hpp"
#include "support/graph/loop_forest.hpp"

namespace poly8::analysis {

using graph::LoopId;

// Besides these it has `id`, `header`, `latches`, `parent`, `depth` and `innermost`.
struct Loop : graph::NaturalLoop<BlockId> {
    std::vector<BlockId> blocks;  // in reverse postorder, so the header is first. Those of inner loops are included
    // If a counter limits the loop: the most times that the header runs for one entry. Other exits may come sooner.
    std::optional<uint64_t> tripCount;
};

// A snapshot. BlockId::None is in no loop, so `!contains(loop, function[value].block)` tests that a value is defined
// outside the loop, even for a constant.
class Loops : public graph::LoopForest<BlockId, Loop> {
public:
    Loops(const Function& function, const Dominators& dominators);
};

// By index(BlockId): how often the block is estimated to run in one call of the function. This is a static guess for
// weighing costs, and nothing may depend on it for correctness.
std::vector<double> blockFrequencies(const Function& function, const Dominators& dominators, const Loops& loops);

}  // namespace poly8::analysis
