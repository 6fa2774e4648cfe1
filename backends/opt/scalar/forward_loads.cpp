// Redundant load elimination, with forwarding from stores:
//
//     x = v;  ...nothing that may write x...;  y = x    ->    y = v
//     y = x;  ...nothing that may write x...;  x = y    ->    the store goes
//
// One forward walk over the blocks keeps a list of the places whose contents are known. Only Plain accesses are
// tracked, which no device or interrupt handler shares. At a join a place stays known if it is known along every edge.
// If its values differ there, the phi that would merge them is only noted, and is made once a load needs it.
//
// The walk does not iterate. What is known before a loop stays known inside it if nothing in the loop may write it.
//
// An access is a load or a store, and its address is symbol + offset + base + zext(index). The offset is its
// `immediate`, and a base or an index that it lacks is the constant 0. A Floating value is a constant or a symbol's
// address, which stands in no block; it has nothing to do with floats. Such a value is called a literal here. A place
// is private if it is ordinary RAM whose address no assembly, device or interrupt handler has. That is more than Plain,
// which allows assembly to know it. `eightBit` means the 6502, and `forSpeed` -O2.
#include "backends/opt/scalar/forward_loads.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/ir/edit.hpp"
#include "backends/opt/loops/loop_writes.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

// Both bound the time for one instruction or join. Beyond the first, the oldest place is forgotten. Beyond the second,
// the join starts with nothing known.
constexpr size_t kMostKnownPlaces = 24;
constexpr size_t kMostPredecessors = 16;

constexpr uint32_t kNoMerge = UINT32_MAX;

// What a place holds: a value, or else the phi of a Merge.
struct Known {
    ValueId access;  // a load or store of the place, which stands for its address and type
    ValueId value = ValueId::None;
    uint32_t merge = kNoMerge;
    bool mayBeLiteral = false;  // it is a constant or an address along some path
};

// A phi that may never be needed.
struct Merge {
    BlockId block;
    std::vector<Known> sources;   // one for each predecessor
    ValueId phi = ValueId::None;  // until it is made
};

class LoadForwarder {
public:
    LoadForwarder(const Context& context, Function& function)
        : context(context),
          function(function),
          dominators(function),
          loops(function, dominators),
          atEnd(function.blocks.size()),
          replacements(function) {}

    bool run() {
        for (const BlockId block : dominators.order()) {
            std::vector<Known> known = knownAtStart(block);
            for (size_t at = 0; at < function[block].code.size(); ++at) {
                // A visit may add a phi at the start of this very block, which moves the rest along.
                const size_t sizeBefore = function[block].code.size();
                visit(function[block].code[at], known);
                at += function[block].code.size() - sizeBefore;
            }
            atEnd[index(block)] = std::move(known);
        }

        // Removed stores leave no replacement, but must be swept out too.
        if (!replacements.apply() && changed) sweep(function);
        return changed;
    }

private:
    bool isSamePlace(ValueId first, ValueId second) const {
        const Instruction& one = function[first];
        const Instruction& other = function[second];
        return one.symbol == other.symbol && one.immediate == other.immediate &&
               one.operands[kBase] == other.operands[kBase] && one.operands[kIndex] == other.operands[kIndex] &&
               accessType(function, one) == accessType(function, other);
    }

    const Known* find(const std::vector<Known>& known, ValueId access) const {
        const auto found =
            std::ranges::find_if(known, [&](const Known& each) { return isSamePlace(each.access, access); });
        return found == known.end() ? nullptr : &*found;
    }

    std::vector<Known> knownAtStart(BlockId block) {
        // Blocks come in reverse postorder, so a predecessor has been visited unless its edge closes a cycle.
        if (!loops.isHeader(block)) return intersect(block, function[block].predecessors);

        // The latches have not been visited. Instead of asking them, it keeps what no part of the loop may change.
        std::vector<BlockId> entries = function[block].predecessors;
        std::erase_if(entries, [&](BlockId from) { return dominators.dominates(block, from); });
        std::vector<Known> known = intersect(block, entries);
        if (known.empty()) return known;

        const LoopWrites writes(function, loops[loops.loopOf(block)]);
        std::erase_if(known,
                      [&](const Known& each) { return writes.mayChange(context, function, function[each.access]); });
        return known;
    }

    // The places that are known at the end of all these predecessors of the block. One that has not been visited, as in
    // a cycle with two ways in, knows nothing, which is safe.
    std::vector<Known> intersect(BlockId block, const std::vector<BlockId>& predecessors) {
        if (predecessors.empty() || predecessors.size() > kMostPredecessors) return {};

        std::vector<Known> known;
        for (const Known& first : atEnd[index(predecessors[0])]) {
            std::vector<Known> sources;
            for (const BlockId from : predecessors)
                if (const Known* found = find(atEnd[index(from)], first.access)) sources.push_back(*found);
            if (sources.size() != predecessors.size()) continue;

            const auto agrees = [&](const Known& each) {
                return each.value == first.value && each.merge == first.merge;
            };
            if (std::ranges::all_of(sources, agrees)) {
                known.push_back(first);
                continue;
            }

            // A phi in a loop's header would need operands for the latches as well.
            if (loops.isHeader(block)) continue;
            known.push_back({.access = first.access,
                             .merge = static_cast<uint32_t>(merges.size()),
                             .mayBeLiteral = std::ranges::any_of(sources, &Known::mayBeLiteral)});
            merges.push_back({block, std::move(sources)});
        }
        return known;
    }

    // Makes the phi for a merge, and those for the merges that feed it, unless they exist.
    ValueId materialize(const Known& known) {
        if (known.merge == kNoMerge) return known.value;

        // First all the phis, by a worklist, since a chain of merges can be as long as the function.
        const Type type = accessType(function, function[known.access]);
        std::vector<uint32_t> made;
        std::vector<uint32_t> pending{known.merge};
        while (!pending.empty()) {
            const uint32_t number = pending.back();
            pending.pop_back();
            if (number == kNoMerge || merges[number].phi != ValueId::None) continue;

            merges[number].phi = addPhi(function, merges[number].block, type);
            made.push_back(number);
            for (const Known& source : merges[number].sources) pending.push_back(source.merge);
        }

        // Then their operands, which all exist now.
        for (const uint32_t number : made)
            for (size_t at = 0; at < merges[number].sources.size(); ++at) {
                const Known& source = merges[number].sources[at];
                function[merges[number].phi].operands[at] =
                    source.merge == kNoMerge ? source.value : merges[source.merge].phi;
            }
        return merges[known.merge].phi;
    }

    // On the 6502 a value that lives long is kept in memory too. Forwarding then trades a load of the variable for a
    // store and a load of a temporary, so it is done only where something else is gained.
    bool paysToForward(const Known& known, const Instruction& load) const {
        if (!context.policy.eightBit) return true;

        // A literal folds into its users, and one that comes through a phi may let a branch be threaded. A phi costs
        // copies, which only -O2 will pay for that chance.
        if (known.merge != kNoMerge) return known.mayBeLiteral && context.policy.forSpeed;
        if (known.mayBeLiteral) return true;

        // A load through a pointer costs more than one of a temporary.
        if (!function.isConstant(load.operands[kBase], 0)) return true;

        // A value from this block, or from the one just before it, may still be in a register.
        const BlockId home = function[known.value].block;
        const std::vector<BlockId>& predecessors = function[load.block].predecessors;
        return home == load.block || (predecessors.size() == 1 && predecessors[0] == home);
    }

    // True if the access has been removed. `same` is what its place is known to hold.
    bool removeIfRedundant(ValueId id, const Known& same) {
        const Instruction& access = function[id];
        if (access.op == Op::Load) {
            if (!paysToForward(same, access)) return false;
            replacements.replace(id, materialize(same));
        } else {
            // The store writes what the place holds already. Dropping it takes more than forwarding a load does: the
            // place must be private. If assembly knows the place, it may have written there unseen, and the store may
            // be meant to undo that. A merge has no `value`, so a store is never found to repeat one.
            if (same.value != access.operands[kStored] || !context.isPrivate(access)) return false;
            markRemoved(function, id);
        }
        changed = true;
        return true;
    }

    void visit(ValueId id, std::vector<Known>& known) {
        // A forwarded load may be part of this address, and addresses are compared by their operands.
        for (ValueId& operand : function[id].operands) operand = replacements.resolve(operand);

        const bool isTracked =
            isAccess(function[id]) && isPlain(function[id]) && !context.isRomFloat(function, function[id]);

        // If the access stays, it becomes the place's entry: a store has a new value, and a load that did not pay to
        // forward gives a nearer one.
        if (const Known* same = isTracked ? find(known, id) : nullptr) {
            if (removeIfRedundant(id, *same)) return;
            known.erase(known.begin() + (same - known.data()));  // this access takes its place below
        }

        const Instruction& instruction = function[id];

        // Any store or call, tracked or not, ends what is known of the places that it may write.
        if (has(instruction.op, WritesMemory | Calls))
            std::erase_if(known, [&](const Known& each) {
                return context.mayWrite(function, instruction, function[each.access]);
            });
        if (!isTracked) return;

        if (known.size() == kMostKnownPlaces) known.erase(known.begin());
        const ValueId value = instruction.op == Op::Load ? id : instruction.operands[kStored];
        known.push_back({.access = id, .value = value, .mayBeLiteral = has(function[value].op, Floating)});
    }

    const Context& context;
    Function& function;
    const Dominators dominators;
    const Loops loops;
    std::vector<std::vector<Known>> atEnd;  // by block, oldest first; empty until the block is visited
    std::vector<Merge> merges;
    Replacements replacements;
    bool changed = false;
};

}  // namespace

bool forwardLoads(const Context& context, Function& function) { return LoadForwarder(context, function).run(); }

}  // namespace poly8::opt
