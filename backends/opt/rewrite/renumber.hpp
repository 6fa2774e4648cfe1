// Compacts a function. Passes never reuse the number of a removed value or block, and analyses size their tables by the
// highest number, so without this they would keep paying for what is gone.
#pragma once

#include "backends/opt/names.hpp"

namespace poly8::opt {

// Numbers the blocks in reverse postorder, and the values in their order in those. A Pinned function keeps its blocks'
// order, which is that of its code in memory. Every ValueId and BlockId from before is void afterwards.
void renumber(Function& function);

}  // namespace poly8::opt
