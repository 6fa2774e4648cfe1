// Promotion resolves a load within its block where it can, and asks SsaBuilder otherwise. Liveness is found for one
// slot at a time, by a backward search from its loads that stops at its stores.
//
// A slot is all the loads and stores of some bytes in one function, with those of each block together and in order. A
// call reenters if the function may run again during it, and so overwrite the slot, since Prog8's locals are static.
#include "backends/opt/rewrite/slots.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/replacements.hpp"
#include "backends/opt/rewrite/ssa_builder.hpp"

namespace poly8::opt {
namespace {

void promoteSlot(Function& function, const MemorySlot& slot, SsaBuilder& builder, Replacements& replacements) {
    // The stores of a block come in order, so its last one stays as its definition.
    builder.begin(slot.initial);
    for (const ValueId id : slot.accesses)
        if (function[id].op == Op::Store) builder.define(function[id].block, function[id].operands[kStored]);

    BlockId block = BlockId::None;
    ValueId held = ValueId::None;  // what the slot holds at this point of `block`, once that is known
    for (const ValueId id : slot.accesses) {
        if (function[id].block != block) {
            block = function[id].block;
            held = ValueId::None;
        }

        if (function[id].op == Op::Store) {
            held = function[id].operands[kStored];
            markRemoved(function, id);
        } else {
            if (held == ValueId::None) held = builder.atEntry(block);
            replacements.replace(id, held);
        }
    }
}

}  // namespace

void promoteSlots(Function& function, const Dominators& dominators, std::span<const MemorySlot> slots) {
    SsaBuilder builder(function, dominators);
    Replacements replacements(function);
    for (const MemorySlot& slot : slots) promoteSlot(function, slot, builder, replacements);

    // Slots that are never loaded leave removed stores, but no replacement.
    if (!replacements.apply()) sweep(function);
}

SlotLiveness::SlotLiveness(const Module& module, const CallGraph& graph, FunctionId id)
    : function(module[id]), lastStores(function.blocks.size(), ValueId::None), visitedBy(function.blocks.size()) {
    if (!graph.isRecursive(id)) return;

    positions.resize(function.values.size());
    reenteringCalls.resize(function.blocks.size());
    for (const Block& block : function.blocks)
        for (uint32_t at = 0; at < block.code.size(); ++at) {
            const Instruction& instruction = function[block.code[at]];
            positions[index(block.code[at])] = at;
            if (has(instruction.op, Calls) && graph.mayReenter(id, instruction))
                reenteringCalls[index(instruction.block)].push_back(block.code[at]);
        }
}

// The first such call between two instructions of the block, or None. For `after`, None means the block's start, and
// for `before` its end.
ValueId SlotLiveness::reenteringCallBetween(BlockId block, ValueId after, ValueId before) const {
    if (reenteringCalls.empty()) return ValueId::None;

    const std::vector<ValueId>& calls = reenteringCalls[index(block)];
    const auto positionOf = [&](ValueId id) { return positions[index(id)]; };
    auto first = calls.begin();
    if (after != ValueId::None) first = std::ranges::upper_bound(calls, positionOf(after), {}, positionOf);
    if (first == calls.end()) return ValueId::None;

    const bool comesInTime = before == ValueId::None || positionOf(*first) < positionOf(before);
    return comesInTime ? *first : ValueId::None;
}

SlotLiveness::Answer SlotLiveness::of(const MemorySlot& slot) {
    struct LiveIn {
        BlockId block;
        ValueId load;  // that makes the slot live there
    };
    std::vector<LiveIn> pending;
    Answer answer;
    ++query;

    // The slot is live up to `point` in the block, and so back to the last store before it, or to the block's start. A
    // `point` of None is the block's end. Only the first reentering call that is found is reported.
    const auto noteLive = [&](BlockId block, ValueId point, ValueId load) {
        const ValueId store = lastStores[index(block)];
        if (answer.call == ValueId::None) {
            answer.call = reenteringCallBetween(block, store, point);
            answer.load = load;
        }
        if (store == ValueId::None) pending.push_back({block, load});
    };

    // Within blocks. The accesses come in order, so each load sees only the stores before it.
    for (const ValueId id : slot.accesses) {
        const BlockId block = function[id].block;
        if (function[id].op == Op::Store)
            lastStores[index(block)] = id;
        else
            noteLive(block, id, id);
    }

    // Across blocks: what is live into a block is live to the end of each predecessor.
    while (!pending.empty()) {
        const LiveIn live = pending.back();
        pending.pop_back();
        answer.liveOnEntry |= live.block == BlockId::Entry;
        for (const BlockId from : function[live.block].predecessors) {
            if (visitedBy[index(from)] == query) continue;
            visitedBy[index(from)] = query;
            noteLive(from, ValueId::None, live.load);
        }
    }

    // Only the entries that this query has set are cleared for the next one.
    for (const ValueId id : slot.accesses) lastStores[index(function[id].block)] = ValueId::None;
    return answer;
}

}  // namespace poly8::opt
