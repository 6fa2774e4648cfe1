// A block is a loop's header if it dominates one of its predecessors. Its other predecessors are gathered in a
// preheader, and those that it dominates in one latch. Only then are the loops themselves looked for.
#include "backends/opt/loops/canonical_loops.hpp"

#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {
namespace {

// Returns the dominators of the function as it is afterwards.
Dominators addPreheadersAndLatches(Function& function) {
    Dominators dominators(function);
    bool changed = false;
    for (const BlockId block : dominators.order()) {
        // A header has at least a way in and a way back.
        if (function[block].predecessors.size() < 2) continue;

        std::vector<BlockId> entries;
        std::vector<BlockId> latches;
        for (const BlockId from : function[block].predecessors) {
            std::vector<BlockId>& group = dominators.dominates(block, from) ? latches : entries;
            group.push_back(from);
        }
        if (latches.empty()) continue;

        // A block that also goes elsewhere will not do: code hoisted into it would run when the loop does not.
        const bool needsPreheader = entries.size() > 1 || function[entries[0]].successors.size() > 1;
        const bool needsLatch = latches.size() > 1;
        if (needsPreheader) splitPredecessors(function, block, entries);
        if (needsLatch) splitPredecessors(function, block, latches);
        changed |= needsPreheader || needsLatch;
    }
    return changed ? Dominators(function) : dominators;
}

}  // namespace

CanonicalLoops::CanonicalLoops(const Module& module, Function& function)
    : dominators(addPreheadersAndLatches(function)),
      loops(function, dominators),
      module(module),
      function(function),
      runs(blockFrequencies(function, dominators, loops)) {}

const Ranges& CanonicalLoops::ranges() const {
    if (!knownRanges) knownRanges.emplace(module, function, dominators, loops);
    return *knownRanges;
}

}  // namespace poly8::opt
