// Removes a store when every way on from it overwrites the place before anything can read it. Knowledge flows
// backwards through the blocks, and never round a loop.
#include "backends/opt/scalar/dead_stores.hpp"

#include <algorithm>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kMostPending = 16;  // stores that are remembered; the furthest is forgotten

bool covers(const Module& module, const Function& function, const Instruction& later, const Instruction& earlier) {
    return later.symbol == earlier.symbol && later.operands[kBase] == earlier.operands[kBase] &&
           later.operands[kIndex] == earlier.operands[kIndex] && later.immediate <= earlier.immediate &&
           later.immediate + module.sizeOf(accessType(function, later)) >=
               earlier.immediate + module.sizeOf(accessType(function, earlier));
}

}  // namespace

bool removeDeadStores(const Context& context, Function& function) {
    std::vector<std::vector<ValueId>> atStart(function.blocks.size());
    const auto isCovered = [&](const std::vector<ValueId>& stores, ValueId id) {
        return std::ranges::any_of(
            stores, [&](ValueId later) { return covers(context.module, function, function[later], function[id]); });
    };
    const std::vector<BlockId> order = reversePostorder(function);
    bool changed = false;
    for (auto block = order.rbegin(); block != order.rend(); ++block) {
        const std::vector<BlockId>& targets = function[*block].successors;
        std::vector<ValueId> coming;
        if (!targets.empty()) coming = atStart[index(targets[0])];
        for (size_t at = 1; at < targets.size(); ++at)
            std::erase_if(coming, [&](ValueId id) { return !isCovered(atStart[index(targets[at])], id); });
        const std::vector<ValueId>& code = function[*block].code;
        for (auto id = code.rbegin(); id != code.rend(); ++id) {
            const Instruction& instruction = function[*id];
            if (instruction.op != Op::Store || !context.isPrivate(instruction)) {
                if (has(instruction.op, ReadsMemory | WritesMemory | Calls))
                    std::erase_if(
                        coming, [&](ValueId later) { return context.mayRead(function, instruction, function[later]); });
            } else if (isCovered(coming, *id)) {
                markRemoved(function, *id);
                changed = true;
            } else {
                if (coming.size() == kMostPending) coming.erase(coming.begin());
                coming.push_back(*id);
            }
        }
        atStart[index(*block)] = std::move(coming);
    }
    if (changed) sweep(function);
    return changed;
}

}  // namespace poly8::opt
