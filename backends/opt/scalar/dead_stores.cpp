// Dead store elimination:
//
//     x = 1;  ...nothing that may read x...;  x = 2    ->    ...;  x = 2
//
// One backward walk over the blocks keeps a list of the later stores: those that every path from here runs before
// anything can read their place. A store that one of them covers is dead. Only private places are tracked, which no
// assembly, device or interrupt handler can read in between.
//
// The walk does not iterate. Along a back edge the list is still empty, so nothing is concluded round a loop. That also
// means that two equal operands have equal values: no instruction runs twice between the two stores.
//
// An access is a load or a store, and its address is symbol + offset + base + zext(index). The offset is its
// `immediate`, and a base or an index that it lacks is the constant 0. A 6502 store to a device may switch memory
// banks, after which the same address names other bytes; context.mayRead() is true of such a store, so that no store
// before it counts as overwritten.
#include "backends/opt/scalar/dead_stores.hpp"

#include <algorithm>
#include <vector>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

// Each access is compared with the whole list, so its length is limited. The store furthest ahead is forgotten.
constexpr size_t kMostLaterStores = 16;

using LaterStores = std::vector<ValueId>;  // the nearest last

class DeadStoreRemover {
public:
    DeadStoreRemover(const Context& context, Function& function)
        : context(context), function(function), atStart(function.blocks.size()) {}

    bool run() {
        const std::vector<BlockId> order = reversePostorder(function);
        for (auto block = order.rbegin(); block != order.rend(); ++block) {
            LaterStores later = atEndOf(*block);
            const std::vector<ValueId>& code = function[*block].code;
            for (auto id = code.rbegin(); id != code.rend(); ++id) visit(*id, later);
            atStart[index(*block)] = std::move(later);
        }

        if (changed) sweep(function);
        return changed;
    }

private:
    // Whether `later` writes every byte that `earlier` writes.
    bool covers(const Instruction& later, const Instruction& earlier) const {
        const bool differOnlyInOffset = later.symbol == earlier.symbol &&
                                        later.operands[kBase] == earlier.operands[kBase] &&
                                        later.operands[kIndex] == earlier.operands[kIndex];
        if (!differOnlyInOffset) return false;

        const auto endOf = [&](const Instruction& store) {
            return store.immediate + context.module.sizeOf(accessType(function, store));
        };
        return later.immediate <= earlier.immediate && endOf(later) >= endOf(earlier);
    }

    bool isCovered(ValueId store, const LaterStores& later) const {
        return std::ranges::any_of(later, [&](ValueId each) { return covers(function[each], function[store]); });
    }

    // What all the successors agree on. After a return, the caller may read anything. It keeps those of the first
    // successor's stores that each other one covers, so a store that is wider in the first is missed.
    LaterStores atEndOf(BlockId block) const {
        const std::vector<BlockId>& successors = function[block].successors;
        if (successors.empty()) return {};

        LaterStores later = atStart[index(successors[0])];
        for (size_t at = 1; at < successors.size(); ++at)
            std::erase_if(later, [&](ValueId store) { return !isCovered(store, atStart[index(successors[at])]); });
        return later;
    }

    void visit(ValueId id, LaterStores& later) {
        // A store that is not private stays, and counts as a reader if it may switch banks.
        const Instruction& instruction = function[id];
        if (instruction.op != Op::Store || !context.isPrivate(instruction)) {
            const auto mayBeRead = [&](ValueId store) {
                return context.mayRead(function, instruction, function[store]);
            };
            if (has(instruction.op, ReadsMemory | WritesMemory | Calls)) std::erase_if(later, mayBeRead);
            return;
        }

        if (isCovered(id, later)) {
            markRemoved(function, id);
            changed = true;
            return;
        }

        if (later.size() == kMostLaterStores) later.erase(later.begin());
        later.push_back(id);
    }

    const Context& context;
    Function& function;
    std::vector<LaterStores> atStart;  // by block; empty until it is visited
    bool changed = false;
};

}  // namespace

bool removeDeadStores(const Context& context, Function& function) { return DeadStoreRemover(context, function).run(); }

}  // namespace poly8::opt
