// Replaces a load by the value that an earlier load or store of the same place gave or took, and drops a store of
// what the place already holds. Knowledge flows forwards through the blocks; where it differs between two ways into
// a block, a phi is made once a load asks for it.
#include "backends/opt/scalar/forward_loads.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/loops/loop_writes.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kMostKnown = 24;  // places; the oldest is forgotten
constexpr size_t kMostWaysIn = 16;
constexpr uint32_t kNoMerge = UINT32_MAX;

class Forwarder {
public:
    Forwarder(const Context& context, Function& function)
        : context(context),
          function(function),
          dominators(function),
          loops(function, dominators),
          atEnd(function.blocks.size()),
          replacements(function) {}

    bool run() {
        for (const BlockId block : dominators.order()) {
            std::vector<Known> known = atStart(block);
            for (size_t at = 0; at < function[block].code.size(); ++at) {
                const size_t before = function[block].code.size();
                visit(function[block].code[at], known);
                at += function[block].code.size() - before;
            }
            atEnd[index(block)] = std::move(known);
        }
        if (!replacements.apply() && changed) sweep(function);
        return changed;
    }

private:
    struct Known {
        ValueId access;
        ValueId value;  // None if it is a merge's
        uint32_t merge = kNoMerge;
        bool constant = false;  // on some way here
    };
    struct Merge {
        BlockId block;
        std::vector<Known> sources;
        ValueId phi = ValueId::None;
    };

    bool samePlace(ValueId first, ValueId second) const {
        const Instruction& one = function[first];
        const Instruction& other = function[second];
        return one.symbol == other.symbol && one.immediate == other.immediate &&
               one.operands[kBase] == other.operands[kBase] && one.operands[kIndex] == other.operands[kIndex] &&
               accessType(function, one) == accessType(function, other);
    }

    const Known* find(const std::vector<Known>& known, ValueId access) const {
        const auto found =
            std::ranges::find_if(known, [&](const Known& each) { return samePlace(each.access, access); });
        return found == known.end() ? nullptr : &*found;
    }

    std::vector<Known> atStart(BlockId block) {
        std::vector<BlockId> sources = function[block].predecessors;
        if (loops.isHeader(block))
            std::erase_if(sources, [&](BlockId from) { return dominators.dominates(block, from); });
        if (sources.empty() || sources.size() > kMostWaysIn) return {};
        std::vector<Known> known;
        for (const Known& first : atEnd[index(sources[0])]) {
            Merge merge{block, {}};
            for (const BlockId from : sources)
                if (const Known* found = find(atEnd[index(from)], first.access)) merge.sources.push_back(*found);
            if (merge.sources.size() != sources.size()) continue;
            const auto agrees = [&](const Known& each) {
                return each.value == first.value && each.merge == first.merge;
            };
            if (std::ranges::all_of(merge.sources, agrees)) {
                known.push_back(first);
            } else if (!loops.isHeader(block)) {
                const bool constant = std::ranges::any_of(merge.sources, &Known::constant);
                known.push_back({first.access, ValueId::None, static_cast<uint32_t>(merges.size()), constant});
                merges.push_back(std::move(merge));
            }
        }
        if (!loops.isHeader(block) || known.empty()) return known;
        const LoopWrites writes(function, loops[loops.loopOf(block)]);
        std::erase_if(known,
                      [&](const Known& each) { return writes.mayChange(context, function, function[each.access]); });
        return known;
    }

    ValueId valueOf(const Known& known) {
        if (known.merge == kNoMerge) return known.value;
        // Merges only refer to earlier ones, so those that are needed can be made in order.
        std::vector<uint32_t> needed;
        for (std::vector<uint32_t> pending{known.merge}; !pending.empty();) {
            const uint32_t number = pending.back();
            pending.pop_back();
            if (number == kNoMerge || merges[number].phi != ValueId::None) continue;
            merges[number].phi = addPhi(function, merges[number].block, accessType(function, function[known.access]));
            needed.push_back(number);
            for (const Known& source : merges[number].sources) pending.push_back(source.merge);
        }
        for (const uint32_t number : needed)
            for (size_t at = 0; at < merges[number].sources.size(); ++at) {
                const Known& source = merges[number].sources[at];
                function[merges[number].phi].operands[at] =
                    source.merge == kNoMerge ? source.value : merges[source.merge].phi;
            }
        return merges[known.merge].phi;
    }

    // Where a variable is as quick as a temporary, keeping a copy of it only costs.
    bool isWorthKeeping(const Known& known, const Instruction& load) const {
        if (!context.policy.eightBit) return true;
        if (known.merge != kNoMerge) return known.constant && context.policy.forSpeed;
        if (known.constant || function[known.value].block == load.block) return true;
        if (!function.isConstant(load.operands[kBase], 0)) return true;
        const std::vector<BlockId>& sources = function[load.block].predecessors;
        return sources.size() == 1 && sources[0] == function[known.value].block;
    }

    void visit(ValueId id, std::vector<Known>& known) {
        for (ValueId& operand : function[id].operands) operand = replacements.resolve(operand);
        const Op op = function[id].op;
        const bool isTracked = isAccess(function[id]) && isPlain(function[id]);
        const Known* same = isTracked ? find(known, id) : nullptr;
        if (same != nullptr && op == Op::Load && isWorthKeeping(*same, function[id])) {
            replacements.replace(id, valueOf(*same));
            changed = true;
            return;
        }
        if (same != nullptr && op == Op::Store && same->value == function[id].operands[kStored] &&
            context.isPrivate(function[id])) {
            markRemoved(function, id);
            changed = true;
            return;
        }
        if (same != nullptr) known.erase(known.begin() + (same - known.data()));
        if (has(op, WritesMemory | Calls))
            std::erase_if(known, [&](const Known& each) {
                return context.mayWrite(function, function[id], function[each.access]);
            });
        if (!isTracked) return;
        if (known.size() == kMostKnown) known.erase(known.begin());
        const ValueId value = op == Op::Load ? id : function[id].operands[kStored];
        known.push_back({id, value, kNoMerge, has(function[value].op, Floating)});
    }

    const Context& context;
    Function& function;
    const Dominators dominators;
    const Loops loops;
    std::vector<std::vector<Known>> atEnd;  // by block; empty until it is visited
    std::vector<Merge> merges;
    Replacements replacements;
    bool changed = false;
};

}  // namespace

bool forwardLoads(const Context& context, Function& function) { return Forwarder(context, function).run(); }

}  // namespace poly8::opt
