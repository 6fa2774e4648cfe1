#include "backends/opt/rewrite/ssa_builder.hpp"

#include <utility>

#include "backends/opt/rewrite/cursor.hpp"

namespace poly8::opt {

SsaBuilder::SsaBuilder(Function& function, const Dominators& dominators)
    : function(function), dominators(dominators), frontiers(function.blocks.size()), states(function.blocks.size()) {
    for (const BlockId block : dominators.order()) {
        if (function[block].predecessors.size() < 2) continue;
        for (BlockId runner : function[block].predecessors)
            for (; runner != dominators.parent(block) && runner != BlockId::None; runner = dominators.parent(runner)) {
                std::vector<BlockId>& frontier = frontiers[index(runner)];
                if (!frontier.empty() && frontier.back() == block) break;
                frontier.push_back(block);
            }
    }
}

void SsaBuilder::begin(ValueId first) {
    initial = first;
    ++stamp;
    unexpanded.clear();
}

void SsaBuilder::define(BlockId block, ValueId value) {
    State& state = states[index(block)];
    state.defined = value;
    if (std::exchange(state.definedStamp, stamp) != stamp) unexpanded.push_back(block);
}

void SsaBuilder::findMerges() {
    while (!unexpanded.empty()) {
        const BlockId block = unexpanded.back();
        unexpanded.pop_back();
        for (const BlockId merge : frontiers[index(block)])
            if (std::exchange(states[index(merge)].mergeStamp, stamp) != stamp) unexpanded.push_back(merge);
    }
}

// Climbs the dominator tree to a definition or a merge. A new phi's operands are left for later.
ValueId SsaBuilder::search(BlockId block) {
    ValueId found = initial;
    for (path.clear();;) {
        const State& state = states[index(block)];
        if (state.enteringStamp == stamp) {
            found = state.entering;
            break;
        }
        path.push_back(block);
        if (state.mergeStamp == stamp) {
            found = unfilled.emplace_back(addPhi(function, block, function[initial].type));
            break;
        }
        block = dominators.parent(block);
        if (block == BlockId::None) break;
        if (states[index(block)].definedStamp == stamp) {
            found = states[index(block)].defined;
            break;
        }
    }
    for (const BlockId passed : path) {
        states[index(passed)].enteringStamp = stamp;
        states[index(passed)].entering = found;
    }
    return found;
}

ValueId SsaBuilder::atEntry(BlockId block) {
    findMerges();
    const ValueId found = search(block);
    while (!unfilled.empty()) {
        const ValueId phi = unfilled.back();
        unfilled.pop_back();
        for (size_t at = 0; at < function[phi].operands.size(); ++at) {
            const BlockId from = function[function[phi].block].predecessors[at];
            const ValueId operand =
                states[index(from)].definedStamp == stamp ? states[index(from)].defined : search(from);
            function[phi].operands[at] = operand;
        }
    }
    return found;
}

ValueId SsaBuilder::atEnd(BlockId block) {
    return states[index(block)].definedStamp == stamp ? states[index(block)].defined : atEntry(block);
}

}  // namespace poly8::opt
