// The order of a pinned function's blocks is that of its code in memory.
#pragma once

#include <span>

#include "backends/ir/function.hpp"

namespace poly8::ir {

// Numbers the blocks as they first occur in `order`, which must have all that are not removed.
void reorderBlocks(Function& function, std::span<const BlockId> order);

}  // namespace poly8::ir
