// Keeps a variable in a value while a loop runs: it is loaded before the loop, and stored on the ways out. Around a
// rare call that uses it, it goes back to memory.
#include "backends/opt/loops/promote_in_loops.hpp"

#include <algorithm>
#include <map>

#include "backends/ir/edit.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/slots.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kLargestLoop = 300;  // accesses and calls
constexpr size_t kMostVariables = 6;  // for one loop
constexpr size_t kMostExits = 6;

class LoopPromoter {
public:
    LoopPromoter(const Context& context, Function& function, const CanonicalLoops& shaped)
        : context(context), function(function), shaped(shaped), taken(function.values.size()) {}

    bool run() {
        for (const Loop& loop : shaped.loops.all()) choose(loop);
        if (plans.empty()) return false;
        std::vector<MemorySlot> slots;
        for (const Plan& plan : plans) slots.push_back(prepare(plan));
        std::vector<uint32_t> positions(function.values.size());
        for (const Block& block : function.blocks)
            for (uint32_t at = 0; at < block.code.size(); ++at) positions[index(block.code[at])] = at;
        for (MemorySlot& slot : slots)
            std::ranges::sort(slot.accesses, {},
                              [&](ValueId id) { return std::pair(function[id].block, positions[index(id)]); });
        promoteSlots(function, Dominators(function), slots);
        return true;
    }

private:
    using Edge = std::pair<BlockId, BlockId>;
    struct Plan {
        const Loop* loop = nullptr;
        std::vector<ValueId> accesses;
        std::vector<ValueId> calls;  // that use the variable
        std::vector<Edge> exits;
        double gain = 0;
    };

    void choose(const Loop& loop) {
        std::vector<ValueId> all;
        std::vector<Edge> exits;
        for (const BlockId block : loop.blocks) {
            for (const ValueId id : function[block].code)
                if (has(function[id].op, ReadsMemory | WritesMemory | Calls)) all.push_back(id);
            for (const BlockId next : function[block].successors)
                if (!shaped.loops.contains(loop, next) && function[function.terminator(next)].op != Op::Trap &&
                    std::ranges::count(exits, Edge(block, next)) == 0)
                    exits.emplace_back(block, next);
            if (all.size() > kLargestLoop || exits.size() > kMostExits) return;
        }
        std::map<std::tuple<SymbolId, int64_t, Type>, Plan> candidates;
        for (const ValueId id : all) {
            const Instruction& access = function[id];
            if (isAccess(access) && !taken[index(id)] && access.symbol != SymbolId::None &&
                isDirect(function, access) && context.isPrivate(access))
                candidates[{access.symbol, access.immediate, accessType(function, access)}].accesses.push_back(id);
        }
        std::vector<Plan> good;
        for (auto& [place, plan] : candidates) {
            plan.loop = &loop;
            plan.exits = exits;
            if (assess(plan, all)) good.push_back(std::move(plan));
        }
        std::ranges::stable_sort(good, std::greater{}, &Plan::gain);
        good.resize(std::min(good.size(), kMostVariables));
        for (Plan& plan : good) {
            for (const ValueId id : plan.accesses) taken[index(id)] = true;
            plans.push_back(std::move(plan));
        }
    }

    bool assess(Plan& plan, const std::vector<ValueId>& all) const {
        const Instruction& model = function[plan.accesses[0]];
        const auto weight = [&](BlockId block) { return context.policy.forSpeed ? shaped.runsOf(block) : 1.0; };
        bool stores = false;
        plan.gain = -weight(shaped.preheader(*plan.loop)) *
                    (context.policy.forSpeed ? 3.0 : 2.0 + static_cast<double>(plan.exits.size()));
        for (const ValueId id : all) {
            const Instruction& other = function[id];
            if (std::ranges::count(plan.accesses, id) != 0) {
                plan.gain += weight(other.block);
                stores |= other.op == Op::Store;
            } else if (context.mayRead(function, other, model) || context.mayWrite(function, other, model)) {
                if (isAccess(other)) return false;
                plan.calls.push_back(id);
                plan.gain -= 3 * weight(other.block);
            }
        }
        return stores && plan.gain > 0;
    }

    BlockId blockOn(Edge edge) {
        if (function[edge.second].predecessors.size() == 1 && !exitBlocks.contains(edge)) return edge.second;
        const auto [entry, isNew] = exitBlocks.try_emplace(edge);
        if (isNew) entry->second = splitEdge(function, edge.first, edge.second);
        return entry->second;
    }

    // A copy between memory and the value is a load and a store of the variable, of which one belongs to the slot.
    MemorySlot prepare(const Plan& plan) {
        Instruction load = function[plan.accesses[0]];
        load.type = accessType(function, load);
        load.op = Op::Load;
        load.operands.resize(2);
        MemorySlot slot{plan.accesses, function.constant(load.type, 0)};
        const auto copy = [&](Inserter inserter, bool toMemory) {
            Instruction store = load;
            store.op = Op::Store;
            store.type = Type::Void;
            const ValueId loaded = store.operands.emplace_back(inserter.add(load));
            const ValueId stored = inserter.add(std::move(store));
            slot.accesses.push_back(toMemory ? loaded : stored);
        };
        copy(Inserter::atEnd(function, shaped.preheader(*plan.loop)), false);
        for (const ValueId call : plan.calls) {
            copy(Inserter::before(function, call), true);
            copy(Inserter::after(function, call), false);
        }
        for (const Edge& exit : plan.exits) copy(Inserter::atStart(function, blockOn(exit)), true);
        return slot;
    }

    const Context& context;
    Function& function;
    const CanonicalLoops& shaped;
    std::vector<bool> taken;  // by an outer loop
    std::vector<Plan> plans;
    std::map<Edge, BlockId> exitBlocks;
};

}  // namespace

bool promoteInLoops(const Context& context, Function& function, const CanonicalLoops& loops) {
    return LoopPromoter(context, function, loops).run();
}

}  // namespace poly8::opt
