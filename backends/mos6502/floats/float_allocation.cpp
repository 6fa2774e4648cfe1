// Register allocation for floats, where the only registers are five-byte slots in memory, and there are as many as are
// needed. Each copy of a float is costly, so the aim is to spill as few values as possible.
//
// A value that was loaded from a variable is rematerialized: each user loads it again, provided that the variable
// cannot have changed since. Any other value that must outlast a call, or its block, is spilled:
//
//     t = a;  u = f();  call g;  x = t;  y = u    ->    slot0 = f();  call g;  x = a;  y = slot0     (g leaves a alone)
//
// Spilled values get their slots by greedy colouring in reverse postorder. In SSA form that needs no more slots than
// there are values live at once (Hack, Grund and Goos, "Register Allocation for Programs in SSA-Form", 2006). Phis then
// become parallel copies on their edges.
//
// A *place* is five bytes at a constant address in a variable that no device or interrupt handler shares. A value *has*
// a place if it is a load of one. It is *available* as long as it can be had without a slot: from its place, or else in
// the byte temporaries that the code generator gives any value.
#include "backends/mos6502/floats/float_allocation.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/analysis/function/liveness.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::mos6502::prepare {
namespace {

// Each store and call is tested against all the values that are still available, so their number is limited. The oldest
// is dropped, and is spilled if it is used again.
constexpr size_t kMostAvailable = 16;

// One of the copies that stand for a block's phis on an edge.
struct Move {
    FloatPlace target;
    std::optional<FloatPlace> source;  // null for a constant, and once it has been loaded
    ValueId value;                     // what is stored if there is no source
};

// All the moves must seem to read before any writes.
void emitParallelMoves(Function& function, Inserter inserter, std::vector<Move> moves) {
    const auto loadSource = [&](Move& move) {
        move.value = inserter.add(loadFloat(function, *move.source));
        move.source.reset();
    };
    const auto targetIsFree = [&](const Move& move) {
        return std::ranges::count(moves, move.target, &Move::source) == 0;
    };

    while (!moves.empty()) {
        // If every target is still to be read, the moves form cycles. One is broken by holding a source as a value.
        const auto next = std::ranges::find_if(moves, targetIsFree);
        if (next == moves.end()) {
            loadSource(*std::ranges::find_if(moves, [](const Move& move) { return move.source.has_value(); }));
            continue;
        }

        if (next->source) loadSource(*next);
        inserter.add(storeFloat(function, next->target, next->value));
        moves.erase(next);
    }
}

class FloatAllocator {
public:
    FloatAllocator(const Context& context, Function& function, const FloatAllocation& allocation)
        : context(context), function(function), allocation(allocation), endOfSlots(allocation.firstSlot) {}

    uint32_t run() {
        const std::vector<BlockId> order = reversePostorder(function);
        for (const BlockId block : order) reorderStores(function[block].code);
        for (const BlockId block : order) findSpills(block);

        // In this order a value's definition comes before every block into which it is live.
        const Liveness liveness(function);
        for (const BlockId block : order) assignSlots(block, liveness);

        for (const BlockId block : order) addSpillsAndReloads(block);
        for (const BlockId block : order) replacePhis(block);
        sweep(function);
        return endOfSlots;
    }

private:
    // A constant needs no place: its bytes are stored as immediates.
    bool isFloat(ValueId value) const { return function[value].type == Type::Float && !function.isConstant(value); }
    std::optional<FloatPlace> placeOf(ValueId id) const { return floatPlaceOf(context.module, function, function[id]); }

    // t = first;  first = a;  second = t    ->    t = first;  second = t;  first = a
    //
    // That is `a + b * c`: the library leaves the product in its first operand, just where `a` is to go. With the
    // stores exchanged, the product moves straight to the second operand and needs no slot.
    void reorderStores(std::vector<ValueId>& code) const {
        for (size_t at = 1; at < code.size(); ++at) {
            if (function[code[at - 1]].op != Op::Store || function[code[at]].op != Op::Store) continue;
            const std::optional<FloatPlace> earlier = placeOf(code[at - 1]);
            const std::optional<FloatPlace> later = placeOf(code[at]);

            // Stores to different variables may always change places: neither is volatile, since it has a place, and
            // both values are computed already. It pays if the later one stores what was loaded from the place that the
            // earlier one overwrites.
            const bool areIndependent = earlier && later && earlier->symbol != later->symbol;
            if (areIndependent && placeOf(function[code[at]].operands[kStored]) == earlier)
                std::swap(code[at - 1], code[at]);
        }
    }

    // Whether the value can no longer be had without a slot once this store or call has run.
    bool kills(const Instruction& writer, ValueId value) const {
        // A value that has no place is held in the code generator's temporaries, which is cheap only up to a call.
        const std::optional<FloatPlace> place = placeOf(value);
        if (!place) return has(writer.op, Calls);

        // Slots and the variables for arguments are newer than the analysis of effects, so any call is taken to write
        // them.
        const bool isUnknownToEffects = index(place->symbol) >= allocation.firstNewSymbol;
        if (isUnknownToEffects && has(writer.op, Calls)) return true;
        return context.mayWrite(function, writer, function[value]);
    }

    // For a value that is used where it is not known to be available. If it was loaded from a variable that never
    // changes, it can still be loaded from there: one that is read-only, or that the caller lists as unchanging while
    // this function runs.
    void spillUnlessRematerializable(ValueId value) {
        if (const std::optional<FloatPlace> place = placeOf(value)) {
            if (context.module[place->symbol].is(ReadOnly)) return;
            if (std::ranges::count(allocation.unchangingVariables, place->symbol) != 0) return;
        }
        spilled.insert(value);
    }

    // Availability is followed within the block only, so a value from another block is spilled unless its variable
    // never changes.
    void findSpills(BlockId block) {
        std::vector<ValueId> available;  // oldest first
        for (const ValueId id : function[block].code) {
            const Instruction& instruction = function[id];
            const bool isPhi = instruction.op == Op::Phi;
            for (const ValueId operand : instruction.operands) {
                if (!isFloat(operand)) continue;

                // A phi reads its operand at the end of a predecessor, of which `available` says nothing.
                if (isPhi || std::ranges::count(available, operand) == 0) spillUnlessRematerializable(operand);
                if (isPhi) {
                    phiPartners.emplace(operand, id);
                    phiPartners.emplace(id, operand);
                }
            }

            // The operands come first, since an instruction reads them before it writes: `x = x` needs no slot.
            if (has(instruction.op, WritesMemory | Calls))
                std::erase_if(available, [&](ValueId value) { return kills(instruction, value); });
            if (!isFloat(id)) continue;

            // A phi is a slot that its predecessors fill.
            if (isPhi) spilled.insert(id);
            if (available.size() == kMostAvailable) available.erase(available.begin());
            available.push_back(id);
        }
    }

    // Coalescing: if a phi and its operand get the same slot, that edge needs no copy. Failing that, the lowest free
    // one.
    uint32_t chooseSlot(ValueId value, const std::set<uint32_t>& taken) const {
        for (auto [partner, end] = phiPartners.equal_range(value); partner != end; ++partner) {
            const auto known = slotOf.find(partner->second);
            if (known != slotOf.end() && !taken.contains(known->second)) return known->second;
        }

        uint32_t slot = allocation.firstSlot;
        while (taken.contains(slot)) ++slot;
        return slot;
    }

    void assignSlots(BlockId block, const Liveness& liveness) {
        std::set<uint32_t> taken;
        for (const ValueId value : liveness.liveIn(block))
            if (spilled.contains(value)) taken.insert(slotOf.at(value));

        // Where the live ranges that end in this block do so. A phi's operands are used in its predecessors.
        std::map<ValueId, ValueId> lastUserOf;
        for (const ValueId id : function[block].code) {
            if (function[id].op == Op::Phi) continue;
            for (const ValueId operand : function[id].operands)
                if (spilled.contains(operand) && !liveness.isLiveOut(operand, block)) lastUserOf[operand] = id;
        }

        // An instruction's operands are reloaded before it and its value is stored after it, so they can share a slot.
        for (const ValueId id : function[block].code) {
            for (const ValueId operand : function[id].operands) {
                const auto last = lastUserOf.find(operand);
                if (last != lastUserOf.end() && last->second == id) taken.erase(slotOf.at(operand));
            }
            if (!spilled.contains(id)) continue;

            const uint32_t slot = chooseSlot(id, taken);
            slotOf[id] = slot;
            taken.insert(slot);
            endOfSlots = std::max(endOfSlots, slot + 1);
        }
    }

    // Where its users load it from: its slot, or the variable that it came from. Null if they use the value itself.
    std::optional<FloatPlace> homeOf(ValueId value) {
        if (!isFloat(value)) return std::nullopt;
        if (spilled.contains(value)) return allocation.slots[slotOf.at(value)];
        return placeOf(value);
    }

    // Builds the block's code anew. Each spilled value is stored after its definition, and each use gets a load of its
    // own.
    void addSpillsAndReloads(BlockId block) {
        const std::vector<ValueId> old = std::exchange(function[block].code, {});
        std::vector<ValueId> toSpill;  // defined, but not stored yet
        for (const ValueId id : old) {
            const auto append = [&](Instruction instruction) {
                instruction.span = function[id].span;
                instruction.inlinedAt = function[id].inlinedAt;
                return insert(function, block, function[block].code.size(), std::move(instruction));
            };

            // Phis and Params must open their block, and a call's Results and Flags must follow it at once. So spills
            // wait for the first instruction of another kind. A phi's operands are dealt with by replacePhis().
            const Op op = function[id].op;
            const bool hasFixedPosition = op == Op::Phi || op == Op::Param || op == Op::Result || op == Op::Flag;
            if (!hasFixedPosition) {
                for (const ValueId value : toSpill) append(storeFloat(function, *homeOf(value), value));
                toSpill.clear();

                for (size_t at = 0; at < function[id].operands.size(); ++at) {
                    const std::optional<FloatPlace> home = homeOf(function[id].operands[at]);
                    if (!home) continue;
                    const ValueId reload = append(loadFloat(function, *home));
                    function[id].operands[at] = reload;
                }
            }
            function[block].code.push_back(id);

            // A load that is rematerialized at each user is not needed where it stood.
            if (spilled.contains(id)) {
                // A phi's slot is filled by its predecessors.
                if (op != Op::Phi) toSpill.push_back(id);
            } else if (op == Op::Load && placeOf(id)) {
                markRemoved(function, id);
            }
        }
    }

    void replacePhis(BlockId block) {
        std::vector<ValueId> phis;
        for (const ValueId id : function[block].code)
            if (function[id].op == Op::Phi && isFloat(id)) phis.push_back(id);

        // A copy of the list, which splitting an edge changes.
        const std::vector<BlockId> predecessors = function[block].predecessors;
        for (const BlockId from : predecessors) {
            std::vector<Move> moves;
            for (const ValueId phi : phis) {
                const ValueId value = incoming(function, phi, from);
                const std::optional<FloatPlace> source = homeOf(value);
                const FloatPlace target = *homeOf(phi);

                // A phi that shares its operand's slot needs no move. Only a constant has no home here: findSpills()
                // has spilled every other operand, unless it can be loaded again.
                if (source != target) moves.push_back({target, source, value});
            }
            if (moves.empty()) continue;

            // The moves must not run on the predecessor's other edges, where those slots may hold something else.
            const BlockId edge = function[from].successors.size() == 1 ? from : splitEdge(function, from, block);
            emitParallelMoves(function, Inserter::atEnd(function, edge), std::move(moves));
        }

        for (const ValueId phi : phis) markRemoved(function, phi);
    }

    const Context& context;
    Function& function;
    const FloatAllocation& allocation;
    std::set<ValueId> spilled;
    std::multimap<ValueId, ValueId> phiPartners;  // each phi with its operands, both ways round
    std::map<ValueId, uint32_t> slotOf;           // for the spilled values
    uint32_t endOfSlots;
};

}  // namespace

uint32_t allocateFloats(const Context& context, Function& function, const FloatAllocation& allocation) {
    return FloatAllocator(context, function, allocation).run();
}

}  // namespace poly8::mos6502::prepare
