// Each value is walked back from its uses to its definition, so the cost is the size of the answer.
#include "backends/analysis/function/liveness.hpp"

#include <algorithm>

#include "backends/analysis/function/uses.hpp"

namespace poly8::analysis {
namespace {

bool addOnce(std::vector<ValueId>& set, ValueId newest) {
    if (!set.empty() && set.back() == newest) return false;
    set.push_back(newest);
    return true;
}

}  // namespace

Liveness::Liveness(const Function& function) : into(function.blocks.size()), outOf(function.blocks.size()) {
    const Uses uses(function);
    std::vector<BlockId> pending;
    for (uint32_t number = 0; number < function.values.size(); ++number) {
        const auto value = static_cast<ValueId>(number);
        const BlockId home = function[value].block;
        if (home == BlockId::None) continue;
        for (const ValueId id : uses.of(value)) {
            const Instruction& user = function[id];
            if (user.op != Op::Phi) {
                pending.push_back(user.block);
                continue;
            }
            for (size_t at = 0; at < user.operands.size(); ++at) {
                const BlockId from = function[user.block].predecessors[at];
                if (user.operands[at] == value && addOnce(outOf[index(from)], value)) pending.push_back(from);
            }
        }
        while (!pending.empty()) {
            const BlockId block = pending.back();
            pending.pop_back();
            if (block == home || !addOnce(into[index(block)], value)) continue;
            for (const BlockId from : function[block].predecessors)
                if (addOnce(outOf[index(from)], value)) pending.push_back(from);
        }
    }
}

bool Liveness::isLiveIn(ValueId value, BlockId block) const { return std::ranges::binary_search(liveIn(block), value); }

bool Liveness::isLiveOut(ValueId value, BlockId block) const {
    return std::ranges::binary_search(liveOut(block), value);
}

}  // namespace poly8::analysis
