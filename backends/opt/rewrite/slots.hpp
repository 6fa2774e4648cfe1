// A slot is a group of loads and stores, of one type, that are known to be all the accesses to some bytes.
#pragma once

#include <span>
#include <vector>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

struct MemorySlot {
    std::vector<ValueId> accesses;  // those of one block stand together, in their order
    ValueId initial = ValueId::None;
};

// Replaces the slots' loads by the values that were stored, and removes the stores.
void promoteSlots(Function& function, const Dominators& dominators, std::span<const MemorySlot> slots);

// Where the values that a slot's loads see can come from, besides its stores in the same run of the function.
class SlotLiveness {
public:
    SlotLiveness(const Module& module, const CallGraph& graph, FunctionId id);

    struct Answer {
        bool liveOnEntry = false;
        ValueId call = ValueId::None;  // a recursive call after which the slot is read
        ValueId load = ValueId::None;  // the load that reads it then
    };
    Answer of(const MemorySlot& slot);

private:
    ValueId callBetween(BlockId block, ValueId after, ValueId before) const;

    const Function& function;
    std::vector<uint32_t> positions;               // of instructions in their blocks; only with recursion
    std::vector<std::vector<ValueId>> recursions;  // by block; only with recursion
    std::vector<ValueId> lastStores;               // by block
    std::vector<uint32_t> visits;                  // by block
    uint32_t stamp = 0;
};

}  // namespace poly8::opt
