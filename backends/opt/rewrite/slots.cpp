#include "backends/opt/rewrite/slots.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/cursor.hpp"
#include "backends/opt/rewrite/ssa_builder.hpp"

namespace poly8::opt {

void promoteSlots(Function& function, const Dominators& dominators, std::span<const MemorySlot> slots) {
    SsaBuilder builder(function, dominators);
    Replacements replacements(function);
    for (const MemorySlot& slot : slots) {
        builder.begin(slot.initial);
        for (const ValueId id : slot.accesses)
            if (function[id].op == Op::Store) builder.define(function[id].block, function[id].operands[kStored]);
        BlockId block = BlockId::None;
        ValueId held = ValueId::None;
        for (const ValueId id : slot.accesses) {
            if (std::exchange(block, function[id].block) != function[id].block) held = ValueId::None;
            if (function[id].op == Op::Store) {
                held = function[id].operands[kStored];
                markRemoved(function, id);
                continue;
            }
            if (held == ValueId::None) held = builder.atEntry(block);
            replacements.replace(id, held);
        }
    }
    if (!replacements.apply()) sweep(function);
}

SlotLiveness::SlotLiveness(const Module& module, const CallGraph& graph, FunctionId id)
    : function(module[id]), lastStores(function.blocks.size(), ValueId::None), visits(function.blocks.size()) {
    if (!graph.isRecursive(id)) return;
    positions.resize(function.values.size());
    recursions.resize(function.blocks.size());
    for (const Block& block : function.blocks)
        for (uint32_t at = 0; at < block.code.size(); ++at) {
            const Instruction& instruction = function[block.code[at]];
            positions[index(block.code[at])] = at;
            if (has(instruction.op, Calls) && graph.mayReenter(id, instruction))
                recursions[index(instruction.block)].push_back(block.code[at]);
        }
}

// None stands for the block's start or end.
ValueId SlotLiveness::callBetween(BlockId block, ValueId after, ValueId before) const {
    if (recursions.empty()) return ValueId::None;
    const std::vector<ValueId>& calls = recursions[index(block)];
    const auto positionOf = [&](ValueId id) { return positions[index(id)]; };
    const auto first =
        after == ValueId::None ? calls.begin() : std::ranges::upper_bound(calls, positionOf(after), {}, positionOf);
    return first != calls.end() && (before == ValueId::None || positionOf(*first) < positionOf(before)) ? *first
                                                                                                        : ValueId::None;
}

SlotLiveness::Answer SlotLiveness::of(const MemorySlot& slot) {
    Answer answer;
    const auto noteCall = [&](BlockId block, ValueId before, ValueId load) {
        if (answer.call != ValueId::None) return;
        answer.call = callBetween(block, lastStores[index(block)], before);
        answer.load = load;
    };
    ++stamp;
    std::vector<std::pair<BlockId, ValueId>> pending;  // the slot is live into the block, for the load
    for (const ValueId id : slot.accesses) {
        const BlockId block = function[id].block;
        if (function[id].op == Op::Store) {
            lastStores[index(block)] = id;
            continue;
        }
        noteCall(block, id, id);
        if (lastStores[index(block)] == ValueId::None) pending.emplace_back(block, id);
    }
    while (!pending.empty()) {
        const auto [block, load] = pending.back();
        pending.pop_back();
        answer.liveOnEntry |= block == BlockId::Entry;
        for (const BlockId from : function[block].predecessors) {
            if (std::exchange(visits[index(from)], stamp) == stamp) continue;
            noteCall(from, ValueId::None, load);
            if (lastStores[index(from)] == ValueId::None) pending.emplace_back(from, load);
        }
    }
    for (const ValueId id : slot.accesses) lastStores[index(function[id].block)] = ValueId::None;
    return answer;
}

}  // namespace poly8::opt
