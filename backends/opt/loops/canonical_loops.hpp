// A function's loops in canonical form, with the analyses that the loop passes share.
//
// In canonical form a loop has a preheader, which is the only block outside the loop that goes to its header and which
// goes nowhere else, and a single latch, which is the only block that goes back to the header. A trip is one run of
// the header and of what follows it, up to the latch or an exit.
#pragma once

#include <optional>
#include <vector>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

// A snapshot: a pass that changes edges leaves it out of date, and blocks that it adds are in no loop.
class CanonicalLoops {
public:
    // Adds the preheaders and latches that are missing. simplifyControlFlow() removes those that stay empty.
    CanonicalLoops(const Module& module, Function& function);
    CanonicalLoops(const CanonicalLoops&) = delete;
    CanonicalLoops& operator=(const CanonicalLoops&) = delete;

    BlockId preheader(const Loop& loop) const { return dominators.parent(loop.header); }
    static BlockId latch(const Loop& loop) { return loop.latches.front(); }

    // It is defined outside the loop, or is a constant or an address.
    bool isInvariant(const Loop& loop, ValueId value) const { return !loops.contains(loop, function[value].block); }
    // On every trip that reaches the latch, that is. The last trip may leave before the block.
    bool runsOnEveryTrip(const Loop& loop, BlockId block) const { return dominators.dominates(block, latch(loop)); }

    // Estimated runs of the block for one call of the function, and for one trip of a loop around it.
    double runsOf(BlockId block) const { return index(block) < runs.size() ? runs[index(block)] : 0; }
    double runsPerTrip(const Loop& loop, BlockId block) const { return runsOf(block) / runsOf(loop.header); }

    // They are costly and often not needed, so they are worked out when first asked for. That must be before the pass
    // changes an edge or removes a value.
    const Ranges& ranges() const;

    Dominators dominators;
    Loops loops;

private:
    const Module& module;
    const Function& function;
    std::vector<double> runs;  // by block
    mutable std::optional<Ranges> knownRanges;
};

}  // namespace poly8::opt
