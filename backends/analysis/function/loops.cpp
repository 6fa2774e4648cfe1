// support/graph finds the loops, and this file adds their blocks and trip counts.
//
// Block frequencies come from one pass in reverse postorder, which ignores back edges:
//   - an entry point runs once;
//   - a loop's header runs its trip count times as often as the loop is entered;
//   - a loop is left as often as it is entered, and its exits share that evenly;
//   - a block's other successors share its runs evenly, but a block that stops the program gets none.
// An exit's share is not taken from the edge that stays in the loop, so a loop's body runs as often as its header.
#include "backends/analysis/function/loops.hpp"

#include <algorithm>

#include "backends/analysis/function/induction.hpp"

namespace poly8::analysis {
namespace {

// The trips that are assumed for a loop with no constant count. It is a guess, and affects only estimates of cost.
constexpr double kUnknownTrips = 12;
// A loop with several exits, such as a search, is taken to end early however high its counter could go. The limit is a
// guess too.
constexpr double kMostTripsWithEarlyExit = 2 * kUnknownTrips;

// Frequencies are clamped to these, so that deep nests stay finite, and the code in a rare block still has a cost.
constexpr double kHighestFrequency = 1e12;
constexpr double kLowestFrequency = 1e-4;

// A block that ends in a failed run-time check, or that control is not meant to leave.
bool isCold(const Function& function, BlockId block) {
    const Op op = function[function.terminator(block)].op;
    return op == Op::Trap || op == Op::Unreachable;
}

// By index(LoopId): the edges that leave it, and no loop around it, for a block that is not cold.
std::vector<uint32_t> countExits(const Function& function, const Dominators& dominators, const Loops& loops) {
    std::vector<uint32_t> exits(loops.all().size());
    for (const BlockId block : dominators.order()) {
        for (const BlockId next : function[block].successors) {
            const LoopId left = loops.outermostLeft(block, next);
            if (left != LoopId::None && !isCold(function, next)) ++exits[index(left)];
        }
    }
    return exits;
}

double estimateTrips(const Loop& loop, uint32_t exitCount) {
    const double trips = loop.tripCount ? static_cast<double>(*loop.tripCount) : kUnknownTrips;
    return exitCount > 1 ? std::min(trips, kMostTripsWithEarlyExit) : trips;
}

}  // namespace

Loops::Loops(const Function& function, const Dominators& dominators)
    : LoopForest(dominators, predecessorsIn(function)) {
    for (const BlockId block : dominators.order())
        for (LoopId id = loopOf(block); id != LoopId::None; id = (*this)[id].parent)
            loops[index(id)].blocks.push_back(block);

    for (Loop& loop : loops)
        if (const std::optional<CountedExit> exit = countedExit(function, dominators, *this, loop))
            loop.tripCount = tripCountOf(function, *exit);
}

std::vector<double> blockFrequencies(const Function& function, const Dominators& dominators, const Loops& loops) {
    const std::vector<uint32_t> exits = countExits(function, dominators, loops);
    std::vector<double> entries(loops.all().size());  // by loop: how often it is entered
    std::vector<double> runs(function.blocks.size());

    for (const BlockId block : dominators.order()) {
        // The forward edges into the block have all added their shares by now. A block that nothing dominates is an
        // entry point, or follows two of them.
        double& here = runs[index(block)];
        if (dominators.parent(block) == BlockId::None) here = std::max(here, 1.0);
        here = std::max(here, kLowestFrequency);
        if (loops.isHeader(block)) {
            const Loop& loop = loops[loops.loopOf(block)];
            entries[index(loop.id)] = here;
            here = std::min(here * estimateTrips(loop, exits[index(loop.id)]), kHighestFrequency);
        }

        const std::vector<BlockId>& targets = function[block].successors;
        const auto isOrdinary = [&](BlockId next) {
            return loops.outermostLeft(block, next) == LoopId::None && !isCold(function, next);
        };
        const auto ordinaryEdges = static_cast<double>(std::ranges::count_if(targets, isOrdinary));

        for (const BlockId next : targets) {
            const bool isBackward = dominators.position(next) <= dominators.position(block);
            if (isBackward) continue;

            const LoopId left = loops.outermostLeft(block, next);
            if (isCold(function, next)) {
                // A cold block gets no share of a branch. But if it is the only successor, it runs whenever this block
                // does.
                if (targets.size() == 1) runs[index(next)] += here;
            } else if (left == LoopId::None) {
                runs[index(next)] += here / ordinaryEdges;
            } else {
                runs[index(next)] += entries[index(left)] / exits[index(left)];
            }
        }
    }
    return runs;
}

}  // namespace poly8::analysis
