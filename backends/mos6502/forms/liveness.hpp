// Which Variables are live into each block of a routine, in or out of SSA form. A block's own parameters are not.
#pragma once

#include <algorithm>
#include <vector>

#include "backends/mos6502/forms/flow_graph.hpp"

namespace poly8::mos6502 {

struct Liveness {
    Liveness(const Routine& routine, const FlowGraph& flow);

    std::vector<std::vector<Value>> liveIn;  // by block, sorted

    bool isLiveIn(BlockId block, Value value) const { return std::ranges::binary_search(liveIn[block], value); }
};

}  // namespace poly8::mos6502
