// Which values are still needed where blocks begin and end. Constants and addresses are never live. A phi's
// operand is live out of its predecessor, and the phi itself is not live into its block.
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
    bool isLiveIn(ValueId value, BlockId block) const;
    bool isLiveOut(ValueId value, BlockId block) const;

private:
    std::vector<std::vector<ValueId>> into;
    std::vector<std::vector<ValueId>> outOf;
};

}  // namespace poly8::analysis
