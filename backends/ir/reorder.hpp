// Renumbering of a function's blocks. The code of a Pinned function is laid out in the order of its blocks' numbers,
// and its assembly may rely on that order. So a pass that adds blocks to one must also move them into place.
#pragma once

#include <span>

#include "backends/ir/function.hpp"

namespace poly8::ir {

// Numbers the blocks as they first occur in `order`, which must have all that are not removed. Removed blocks
// are dropped. Every BlockId that is held outside the function becomes invalid.
void reorderBlocks(Function& function, std::span<const BlockId> order);

}  // namespace poly8::ir
