// Scalar promotion: a variable that a loop stores to lives in an SSA value, and so in a register, while the loop runs.
//
//     loop { total = total + x }    ->    t = total;  loop { t = t + x };  total = t
//
// Around a call that may use the variable, it goes back to memory and is loaded again. So this pays if such calls are
// rare. The variable must be private, so that no assembly or interrupt handler can see that memory lags behind, and no
// other access in the loop may alias it. One that is only loaded is left to hoistInvariants().
//
// The rewrite treats the loop's accesses as those of a slot, a variable of their own. It adds copies between the slot
// and the real variable, and promoteSlots(), which is mem2reg, then turns the slot into values:
//
//     slot = total;  loop { slot = slot + x;  if c { total = slot;  f();  slot = total } };  total = slot
//
// A slot has no symbol. It is only a list of accesses, which look just like those that stay in memory.
//
// A place is private if it is ordinary RAM whose address no assembly, device or interrupt handler has. An access is
// direct if its address is only a symbol and a constant offset (`immediate`). Only those are promoted, so the load in
// the preheader is harmless even if the loop would not have made it, and so is a store of an unchanged value at an
// exit. runsOf() is a block's estimated runs for one call, and `forSpeed` is -O2.
#include "backends/opt/loops/promote_in_loops.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/slots.hpp"

namespace poly8::opt {
namespace {

// Each variable is compared with all the accesses and calls of the loop, so a loop with more is left alone.
constexpr size_t kMostMemoryInstructions = 300;
// Each exit gets a store for each variable, so a loop with more is left alone.
constexpr size_t kMostExits = 6;
// For one loop, since the 68000 has eight data registers. Those that gain least stay in memory.
constexpr size_t kMostVariables = 6;

// Costs are counted in accesses. Entering the loop, or passing a call, takes a load and a store; one more is charged
// so that a promotion which would barely win does not take a register.
constexpr double kRoundTripCost = 3;
// At -Os every instruction counts once: the load and that margin, besides a store for each exit.
constexpr double kEntryCostInSize = 2;

struct Edge {
    BlockId from;
    BlockId to;

    auto operator<=>(const Edge&) const = default;
};

// A scalar in memory.
struct Cell {
    SymbolId symbol;
    int64_t offset;
    Type type;

    auto operator<=>(const Cell&) const = default;
};

struct LoopSurvey {
    std::vector<ValueId> memoryInstructions;  // loads, stores and calls
    std::vector<Edge> exits;
};

// The promotion of one cell in one loop.
struct Plan {
    BlockId preheader = BlockId::None;
    std::vector<Edge> exits;
    std::vector<ValueId> accesses;
    std::vector<ValueId> calls;  // that may read or write the cell
    double gain = 0;             // in accesses saved
};

class LoopPromoter {
public:
    LoopPromoter(const Context& context, Function& function, const CanonicalLoops& canonical)
        : context(context), function(function), canonical(canonical), isPromoted(function.values.size()) {}

    bool run() {
        // Outer loops come first, so that a cell is promoted as far out as it pays. All are planned before the first
        // change outdates the analyses.
        for (const Loop& loop : canonical.loops.all()) planLoop(loop);
        if (plans.empty()) return false;

        std::vector<MemorySlot> slots;
        for (const Plan& plan : plans) slots.push_back(addCopies(plan));

        // promoteSlots() wants each block's accesses together and in order, and the copies came last.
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
    // Null if the loop is too large.
    std::optional<LoopSurvey> survey(const Loop& loop) const {
        LoopSurvey found;
        for (const BlockId block : loop.blocks) {
            for (const ValueId id : function[block].code)
                if (has(function[id].op, ReadsMemory | WritesMemory | Calls)) found.memoryInstructions.push_back(id);

            // A Trap is a failed run-time check on the VM. It ends the program, so that way out needs no store.
            for (const BlockId next : function[block].successors) {
                if (canonical.loops.contains(loop, next) || function[function.terminator(next)].op == Op::Trap)
                    continue;
                const Edge exit{block, next};
                if (std::ranges::count(found.exits, exit) == 0) found.exits.push_back(exit);
            }

            if (found.memoryInstructions.size() > kMostMemoryInstructions || found.exits.size() > kMostExits)
                return std::nullopt;
        }
        return found;
    }

    void planLoop(const Loop& loop) {
        const std::optional<LoopSurvey> found = survey(loop);
        if (!found) return;

        // A cell that an outer loop has taken is a value in this loop already.
        std::map<Cell, Plan> candidates;
        for (const ValueId id : found->memoryInstructions) {
            const Instruction& access = function[id];
            if (!isAccess(access) || isPromoted[index(id)]) continue;
            if (access.symbol == SymbolId::None || !isDirect(function, access) || !context.isPrivate(access)) continue;
            candidates[{access.symbol, access.immediate, accessType(function, access)}].accesses.push_back(id);
        }

        std::vector<Plan> profitable;
        for (auto& [cell, plan] : candidates) {
            plan.preheader = canonical.preheader(loop);
            plan.exits = found->exits;
            if (completePlan(plan, found->memoryInstructions)) profitable.push_back(std::move(plan));
        }
        std::ranges::stable_sort(profitable, std::greater{}, &Plan::gain);
        profitable.resize(std::min(profitable.size(), kMostVariables));

        for (Plan& plan : profitable) {
            for (const ValueId id : plan.accesses) isPromoted[index(id)] = true;
            plans.push_back(std::move(plan));
        }
    }

    // Fills in the calls and the gain. True if the promotion is safe and pays.
    bool completePlan(Plan& plan, const std::vector<ValueId>& memoryInstructions) const {
        // At -O2 an access weighs as much as it runs, and only one exit is taken for each entry. At -Os it weighs 1.
        const bool forSpeed = context.policy.forSpeed;
        const auto weightOf = [&](BlockId block) { return forSpeed ? canonical.runsOf(block) : 1.0; };
        const double entryCost = forSpeed ? kRoundTripCost : kEntryCostInSize + static_cast<double>(plan.exits.size());
        plan.gain = -weightOf(plan.preheader) * entryCost;

        // Any one of the accesses stands for the cell in alias queries. Each saves one access each time that it runs.
        const Instruction& cell = function[plan.accesses[0]];
        bool isStored = false;
        for (const ValueId id : memoryInstructions) {
            const Instruction& other = function[id];
            if (std::ranges::count(plan.accesses, id) != 0) {
                plan.gain += weightOf(other.block);
                isStored |= other.op == Op::Store;
                continue;
            }
            if (!context.mayRead(function, other, cell) && !context.mayWrite(function, other, cell)) continue;

            // Another access may reach the same bytes, through a pointer or as another type. It would use memory while
            // the true contents are in the value. Only calls are given copies, so the cell stays in memory.
            if (isAccess(other)) return false;

            // A call gets both the store and the load, even if it only reads the cell or only writes it. One that *may*
            // write might not, and the load after it must then find the current value. The load after a mere reader
            // ends the value's live range at the call.
            plan.calls.push_back(id);
            plan.gain -= kRoundTripCost * weightOf(other.block);
        }
        return isStored && plan.gain > 0;
    }

    // A block that runs only on this edge. Several cells, and nested loops, may leave by the same one.
    BlockId blockOn(Edge exit) {
        if (const auto made = exitBlocks.find(exit); made != exitBlocks.end()) return made->second;
        if (function[exit.to].predecessors.size() == 1) return exit.to;

        const BlockId block = splitEdge(function, exit.from, exit.to);
        exitBlocks.emplace(exit, block);
        return block;
    }

    // A copy is a load and a store of the cell. Whichever of the two is put into the slot becomes a use or a definition
    // of the value, and the other stays as the real access to memory.
    MemorySlot addCopies(const Plan& plan) {
        Instruction load = function[plan.accesses[0]];
        load.type = accessType(function, load);
        load.op = Op::Load;
        load.operands.resize(kStored);  // the base and the index

        struct Copy {
            ValueId load;
            ValueId store;
        };
        const auto addCopy = [&](Inserter inserter) {
            const ValueId loaded = inserter.add(load);
            Instruction store = load;
            store.op = Op::Store;
            store.type = Type::Void;
            store.operands.push_back(loaded);
            return Copy{loaded, inserter.add(std::move(store))};
        };

        // The preheader defines the slot before any use, so its initial value does not matter.
        MemorySlot slot{.accesses = plan.accesses, .initial = function.constant(load.type, 0)};
        const auto loadFromMemory = [&](Inserter inserter) { slot.accesses.push_back(addCopy(inserter).store); };
        const auto storeToMemory = [&](Inserter inserter) { slot.accesses.push_back(addCopy(inserter).load); };

        loadFromMemory(Inserter::atEnd(function, plan.preheader));
        for (const ValueId call : plan.calls) {
            storeToMemory(Inserter::before(function, call));
            loadFromMemory(Inserter::after(function, call));
        }
        for (const Edge& exit : plan.exits) storeToMemory(Inserter::atStart(function, blockOn(exit)));
        return slot;
    }

    const Context& context;
    Function& function;
    const CanonicalLoops& canonical;
    std::vector<bool> isPromoted;  // by access: it is in the plan of an outer loop
    std::vector<Plan> plans;
    std::map<Edge, BlockId> exitBlocks;  // for the edges that had to be split
};

}  // namespace

bool promoteInLoops(const Context& context, Function& function, const CanonicalLoops& canonical) {
    return LoopPromoter(context, function, canonical).run();
}

}  // namespace poly8::opt
