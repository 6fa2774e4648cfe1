// Each value is walked back from its uses to its one definition, by support/graph/liveness.hpp. This file finds where
// the walks start, which takes care only for phis.
#include "backends/analysis/function/liveness.hpp"

#include <algorithm>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/analysis/function/uses.hpp"
#include "support/graph/liveness.hpp"

namespace poly8::analysis {

Liveness::Liveness(const Function& function) : into(function.blocks.size()), outOf(function.blocks.size()) {
    const Uses uses(function);
    std::vector<BlockId> pending;
    for (uint32_t number = 0; number < function.values.size(); ++number) {
        const auto value = static_cast<ValueId>(number);
        const BlockId definedIn = function[value].block;
        if (definedIn == BlockId::None) continue;  // a constant, an address, or a removed instruction

        // A use in the defining block follows the definition, so it does not make the value live into that block.
        const auto defines = [&](BlockId block) { return block == definedIn; };
        for (const ValueId id : uses.of(value)) {
            const Instruction& user = function[id];
            if (user.op != Op::Phi) {
                if (!defines(user.block)) pending.push_back(user.block);
                continue;
            }

            // A phi uses its operand at the end of the predecessor that it comes from.
            for (size_t at = 0; at < user.operands.size(); ++at) {
                if (user.operands[at] != value) continue;
                const BlockId from = function[user.block].predecessors[at];
                if (graph::addLive(outOf[index(from)], value) && !defines(from)) pending.push_back(from);
            }
        }

        graph::traceLiveness(value, pending, predecessorsIn(function), defines, into, &outOf);
    }
}

bool Liveness::isLiveOut(ValueId value, BlockId block) const {
    return std::ranges::binary_search(liveOut(block), value);
}

}  // namespace poly8::analysis
