// Gives a place in memory to each float value of a function. One that was loaded, and is only used while its variable
// still holds it, stays there. Others that must wait get a slot, by colouring in the order of dominance.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/analysis/function/liveness.hpp"
#include "backends/ir/edit.hpp"
#include "backends/mos6502/prepare/float_places.hpp"
#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::mos6502::prepare {
namespace {

constexpr size_t kMostFresh = 16;  // values that are watched at once; the oldest gets a slot

class Housing {
public:
    Housing(const Context& context, Function& function, FloatSlots& slots, uint32_t firstSlot,
            const std::vector<SymbolId>& steady)
        : context(context), function(function), slots(slots), steady(steady), firstSlot(firstSlot), end(firstSlot) {}

    uint32_t run() {
        const std::vector<BlockId> order = reversePostorder(function);
        for (const BlockId block : order) orderStores(function[block].code);
        for (const BlockId block : order) findWaitingValues(block);
        const Liveness liveness(function);
        for (const BlockId block : order) colour(block, liveness);
        for (const BlockId block : order) rewrite(block);
        for (const BlockId block : order) replacePhis(block);
        sweep(function);
        return end;
    }

private:
    bool isFloat(ValueId value) const { return function[value].type == Type::Float && !function.isConstant(value); }
    std::optional<FloatPlace> placeOf(ValueId id) const { return floatPlaceOf(context.module, function, function[id]); }

    // In `a + b * c`, the product must leave the library's first operand before `a` goes there.
    void orderStores(std::vector<ValueId>& code) const {
        for (size_t at = 1; at < code.size(); ++at) {
            if (function[code[at - 1]].op != Op::Store || function[code[at]].op != Op::Store) continue;
            const auto earlier = placeOf(code[at - 1]);
            const auto later = placeOf(code[at]);
            if (earlier && later && earlier->symbol != later->symbol &&
                placeOf(function[code[at]].operands[kStored]) == earlier)
                std::swap(code[at - 1], code[at]);
        }
    }

    bool spoils(const Instruction& other, ValueId value) const {
        const auto place = placeOf(value);
        if (has(other.op, Calls) && (!place || slots.isNew(place->symbol))) return true;
        return place && context.mayWrite(function, other, function[value]);
    }

    void needHome(ValueId value) {
        const auto place = placeOf(value);
        if (!place || (!context.module[place->symbol].is(ReadOnly) && std::ranges::count(steady, place->symbol) == 0))
            waiting.insert(value);
    }

    void findWaitingValues(BlockId block) {
        std::vector<ValueId> fresh;
        for (const ValueId id : function[block].code) {
            const Instruction& instruction = function[id];
            for (const ValueId operand : instruction.operands) {
                if (!isFloat(operand)) continue;
                if (instruction.op == Op::Phi) {
                    needHome(operand);
                    partners.emplace(operand, id);
                    partners.emplace(id, operand);
                } else if (std::ranges::count(fresh, operand) == 0) {
                    needHome(operand);
                }
            }
            if (has(instruction.op, WritesMemory | Calls))
                std::erase_if(fresh, [&](ValueId value) { return spoils(instruction, value); });
            if (!isFloat(id)) continue;
            if (instruction.op == Op::Phi) waiting.insert(id);
            if (fresh.size() == kMostFresh) fresh.erase(fresh.begin());
            fresh.push_back(id);
        }
    }

    // That of a phi or of its operand if it is free, which saves a copy.
    uint32_t freeSlot(ValueId value, const std::set<uint32_t>& taken) const {
        for (auto [partner, last] = partners.equal_range(value); partner != last; ++partner)
            if (const auto known = colours.find(partner->second);
                known != colours.end() && !taken.contains(known->second))
                return known->second;
        uint32_t slot = firstSlot;
        while (taken.contains(slot)) ++slot;
        return slot;
    }

    void colour(BlockId block, const Liveness& liveness) {
        std::set<uint32_t> taken;
        for (const ValueId value : liveness.liveIn(block))
            if (waiting.contains(value)) taken.insert(colours.at(value));
        std::map<ValueId, ValueId> lastUsers;
        for (const ValueId id : function[block].code)
            for (const ValueId operand : function[id].operands)
                if (function[id].op != Op::Phi && waiting.contains(operand) && !liveness.isLiveOut(operand, block))
                    lastUsers[operand] = id;
        for (const ValueId id : function[block].code) {
            for (const ValueId operand : function[id].operands)
                if (const auto last = lastUsers.find(operand); last != lastUsers.end() && last->second == id)
                    taken.erase(colours.at(operand));
            if (!waiting.contains(id)) continue;
            const uint32_t slot = colours[id] = freeSlot(id, taken);
            taken.insert(slot);
            end = std::max(end, slot + 1);
        }
    }

    std::optional<FloatPlace> homeOf(ValueId value) {
        if (!isFloat(value)) return std::nullopt;
        return waiting.contains(value) ? slots[colours.at(value)] : placeOf(value);
    }

    void rewrite(BlockId block) {
        std::vector<ValueId> unsaved;
        for (const ValueId id : std::exchange(function[block].code, {})) {
            const auto append = [&](Instruction instruction) {
                instruction.span = function[id].span;
                instruction.inlinedAt = function[id].inlinedAt;
                return insert(function, block, function[block].code.size(), std::move(instruction));
            };
            const Op op = function[id].op;
            if (op != Op::Phi && op != Op::Param && op != Op::Result && op != Op::Flag) {
                for (const ValueId value : std::exchange(unsaved, {}))
                    append(storeFloat(function, *homeOf(value), value));
                for (size_t at = 0; at < function[id].operands.size(); ++at)
                    if (const auto home = homeOf(function[id].operands[at])) {
                        const ValueId again = append(loadFloat(function, *home));
                        function[id].operands[at] = again;
                    }
            }
            function[block].code.push_back(id);
            if (waiting.contains(id) && op != Op::Phi) unsaved.push_back(id);
            if (!waiting.contains(id) && op == Op::Load && placeOf(id)) markRemoved(function, id);
        }
    }

    struct Move {
        FloatPlace target;
        std::optional<FloatPlace> source;
        ValueId value;  // if there is no source
    };

    // They take effect together.
    void emitMoves(Inserter inserter, std::vector<Move> moves) {
        while (!moves.empty()) {
            auto next = std::ranges::find_if(
                moves, [&](const Move& move) { return std::ranges::count(moves, move.target, &Move::source) == 0; });
            const bool isCycle = next == moves.end();
            if (isCycle) next = std::ranges::find_if(moves, [](const Move& move) { return move.source.has_value(); });
            if (next->source) next->value = inserter.add(loadFloat(function, *std::exchange(next->source, {})));
            if (isCycle) continue;
            inserter.add(storeFloat(function, next->target, next->value));
            moves.erase(next);
        }
    }

    void replacePhis(BlockId block) {
        std::vector<ValueId> phis;
        for (const ValueId id : function[block].code)
            if (function[id].op == Op::Phi && isFloat(id)) phis.push_back(id);
        for (const BlockId from : std::vector(function[block].predecessors)) {
            std::vector<Move> moves;
            for (const ValueId phi : phis) {
                const ValueId value = incoming(function, phi, from);
                if (homeOf(value) != homeOf(phi)) moves.push_back({*homeOf(phi), homeOf(value), value});
            }
            if (moves.empty()) continue;
            const BlockId edge = function[from].successors.size() == 1 ? from : splitEdge(function, from, block);
            emitMoves(Inserter::atEnd(function, edge), std::move(moves));
        }
        for (const ValueId phi : phis) markRemoved(function, phi);
    }

    const Context& context;
    Function& function;
    FloatSlots& slots;
    const std::vector<SymbolId>& steady;
    const uint32_t firstSlot;
    uint32_t end;
    std::set<ValueId> waiting;
    std::multimap<ValueId, ValueId> partners;
    std::map<ValueId, uint32_t> colours;
};

}  // namespace

uint32_t giveFloatsHomes(const Context& context, Function& function, FloatSlots& slots, uint32_t firstSlot,
                         const std::vector<SymbolId>& steady) {
    return Housing(context, function, slots, firstSlot, steady).run();
}

}  // namespace poly8::mos6502::prepare
