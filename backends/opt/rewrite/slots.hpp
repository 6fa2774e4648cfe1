// Promotion of memory to SSA values, and the question that must be asked before it.
//
// A slot is a list of loads and stores of one type, in one function, that the caller knows to be all the accesses to
// some bytes. Prog8's locals are static, so a load may see what an earlier or a recursive call of the function has
// stored. A value would not, and SlotLiveness tells whether that can happen.
#pragma once

#include <span>
#include <vector>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

struct MemorySlot {
    std::vector<ValueId> accesses;    // those of one block stand together, in the order in which they run
    ValueId initial = ValueId::None;  // what a load sees if no store has run before it
};

// Replaces the slots' loads by the values that were stored, with phis where needed, and removes the stores.
void promoteSlots(Function& function, const Dominators& dominators, std::span<const MemorySlot> slots);

// Finds where a slot's loads may see anything other than a store of the same run of the function.
class SlotLiveness {
public:
    SlotLiveness(const Module& module, const CallGraph& graph, FunctionId id);

    struct Answer {
        bool liveOnEntry = false;      // some path from the entry reaches a load and passes no store
        ValueId call = ValueId::None;  // a call that may re-enter the function while the slot is live
        ValueId load = ValueId::None;  // if there is one, the load that reads the slot after it
    };
    Answer of(const MemorySlot& slot);

private:
    ValueId reenteringCallBetween(BlockId block, ValueId after, ValueId before) const;

    const Function& function;

    // Both are empty unless the function is recursive.
    std::vector<uint32_t> positions;                    // by instruction: its place in its block
    std::vector<std::vector<ValueId>> reenteringCalls;  // by block, in order

    // By block, and kept between queries so that each costs time only where its slot is live.
    std::vector<ValueId> lastStores;  // None between queries
    std::vector<uint32_t> visitedBy;  // the number of the last query that found its slot live out of the block
    uint32_t query = 0;
};

}  // namespace poly8::opt
