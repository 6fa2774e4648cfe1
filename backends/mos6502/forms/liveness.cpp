// Collects, for each Variable, the blocks that define it and those that read it before they do. The walk back from
// those reads is that of support/graph/liveness.hpp.
#include "backends/mos6502/forms/liveness.hpp"

#include "support/graph/liveness.hpp"

namespace poly8::mos6502 {
namespace {

// Sorted, these bring each Variable's mentions together, with its definitions first.
struct Mention {
    Value value;
    bool isExposedUse;  // or else a definition
    BlockId block;

    auto operator<=>(const Mention&) const = default;
};

std::vector<Mention> findMentions(const Routine& routine, const FlowGraph& flow) {
    std::vector<Mention> mentions;
    std::vector<BlockId> lastDefinedIn(routine.values.size(), kNoBlock);
    for (const BlockId id : flow.order) {
        const auto use = [&](Value value) {
            if (routine.isVariable(value) && lastDefinedIn[value] != id)
                mentions.push_back({.value = value, .isExposedUse = true, .block = id});
        };
        const auto define = [&](Value value) {
            if (lastDefinedIn[value] != id) mentions.push_back({.value = value, .isExposedUse = false, .block = id});
            lastDefinedIn[value] = id;
        };

        const Block& block = routine.blocks[id];
        std::ranges::for_each(block.parameters, define);
        for (const Op& op : block.ops) {
            forEachUse(routine, op, use);
            forEachDefinition(routine, op, define);
        }
        std::ranges::for_each(block.arguments, use);
    }
    std::ranges::sort(mentions);
    return mentions;
}

}  // namespace

Liveness::Liveness(const Routine& routine, const FlowGraph& flow) : liveIn(routine.blocks.size()) {
    const auto predecessorsOf = [&](BlockId id) -> const std::vector<BlockId>& { return flow[id].predecessors; };

    // A block is marked with the Variable that is being traced if it defines that, so the marks never need clearing.
    std::vector<Value> defines(routine.blocks.size(), kNone);
    std::vector<BlockId> pending;
    for (const Mention& mention : findMentions(routine, flow)) {
        if (!mention.isExposedUse) {
            defines[mention.block] = mention.value;
            continue;
        }
        pending.push_back(mention.block);
        const auto isDefinedIn = [&](BlockId id) { return defines[id] == mention.value; };
        graph::traceLiveness(mention.value, pending, predecessorsOf, isDefinedIn, liveIn);
    }
}

}  // namespace poly8::mos6502
