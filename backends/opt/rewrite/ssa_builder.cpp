// A query climbs the dominator tree to the nearest definition, or to the nearest block where definitions merge, which
// then gets a phi. That phi's operands are further queries. They wait in a worklist, since recursion would go as deep
// as the function is long.
#include "backends/opt/rewrite/ssa_builder.hpp"

#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {

// The dominance frontiers, as Cooper, Harvey and Kennedy find them ("A Simple, Fast Dominance Algorithm"): a join is
// in the frontier of every block from each of its predecessors up to, but without, its immediate dominator.
SsaBuilder::SsaBuilder(Function& function, const Dominators& dominators)
    : function(function), dominators(dominators), frontiers(function.blocks.size()), states(function.blocks.size()) {
    for (const BlockId join : dominators.order()) {
        if (function[join].predecessors.size() < 2) continue;

        for (BlockId block : function[join].predecessors)
            for (; block != dominators.parent(join) && block != BlockId::None; block = dominators.parent(block)) {
                // If the climb from another predecessor has passed here, it has done the rest of the way too.
                std::vector<BlockId>& frontier = frontiers[index(block)];
                if (!frontier.empty() && frontier.back() == join) break;
                frontier.push_back(join);
            }
    }
}

void SsaBuilder::begin(ValueId initialValue) {
    initial = initialValue;
    ++variable;
    frontierWorklist.clear();
}

void SsaBuilder::define(BlockId block, ValueId value) {
    if (!defines(block)) frontierWorklist.push_back(block);
    states[index(block)].definedFor = variable;
    states[index(block)].atEnd = value;
}

// A merge is a definition in its turn. Only a variable's first query finds anything to do here.
void SsaBuilder::markIteratedFrontier() {
    while (!frontierWorklist.empty()) {
        const BlockId block = frontierWorklist.back();
        frontierWorklist.pop_back();
        for (const BlockId merge : frontiers[index(block)]) {
            if (states[index(merge)].mergeFor == variable) continue;
            states[index(merge)].mergeFor = variable;
            frontierWorklist.push_back(merge);
        }
    }
}

// What the variable holds on entry to the block. If that is a new phi, its operands are left for the caller.
ValueId SsaBuilder::findReachingDefinition(BlockId block) {
    ValueId found = initial;
    path.clear();
    while (true) {
        const BlockState& state = states[index(block)];
        if (state.cachedFor == variable) {
            found = state.atEntry;
            break;
        }

        path.push_back(block);
        if (state.mergeFor == variable) {
            found = addPhi(function, block, function[initial].type);
            unfilledPhis.push_back(found);
            break;
        }

        // No definitions merge here, so the block sees what its immediate dominator ends with.
        block = dominators.parent(block);
        if (block == BlockId::None) break;
        if (defines(block)) {
            found = states[index(block)].atEnd;
            break;
        }
    }

    // The cache keeps the queries linear in total, and stops one that comes round a loop at the phi just made.
    for (const BlockId passed : path) {
        states[index(passed)].cachedFor = variable;
        states[index(passed)].atEntry = found;
    }
    return found;
}

ValueId SsaBuilder::atEntry(BlockId block) {
    markIteratedFrontier();
    const ValueId found = findReachingDefinition(block);

    while (!unfilledPhis.empty()) {
        const ValueId phi = unfilledPhis.back();
        unfilledPhis.pop_back();
        for (size_t at = 0; at < function[phi].operands.size(); ++at) {
            const BlockId from = function[function[phi].block].predecessors[at];
            const ValueId operand = defines(from) ? states[index(from)].atEnd : findReachingDefinition(from);
            function[phi].operands[at] = operand;
        }
    }
    return found;
}

ValueId SsaBuilder::atEnd(BlockId block) { return defines(block) ? states[index(block)].atEnd : atEntry(block); }

}  // namespace poly8::opt
