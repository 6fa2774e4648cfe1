// Which SSA values are still needed where blocks begin and end. It is a snapshot, which does not follow later edits.
//
// Constants and addresses need no register, and are never live. A phi is taken to read its operands on the edges: each
// is live out of its own predecessor only. The phi itself is defined in its block, and so is not live into it.
#pragma once

#include <vector>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

class Liveness {
public:
    explicit Liveness(const Function& function);

    // In ascending order.
    const std::vector<ValueId>& liveIn(BlockId block) const { return into[index(block)]; }
    const std::vector<ValueId>& liveOut(BlockId block) const { return outOf[index(block)]; }

    bool isLiveOut(ValueId value, BlockId block) const;

private:
    std::vector<std::vector<ValueId>> into;
    std::vector<std::vector<ValueId>> outOf;
};

}  // namespace poly8::analysis
