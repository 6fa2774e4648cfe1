// Where a block's Branch or Switch goes when the block is entered from one particular predecessor.
#pragma once

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

// None if that is not known.
BlockId outcomeFrom(const Function& function, const Ranges& ranges, BlockId from, BlockId block);

// The bytes that a copy of the block takes if its outcome is known.
struct Policy;
int sizeWithoutTest(const Policy& policy, const Function& function, BlockId block);

}  // namespace poly8::opt
