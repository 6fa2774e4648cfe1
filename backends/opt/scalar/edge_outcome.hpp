// Where a block's Branch or Switch goes when the block is entered from one particular predecessor. Jump threading and
// loop rotation both copy a block for one edge, and ask this to learn whether the copy needs the test.
#pragma once

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/opt/policy.hpp"

namespace poly8::opt {

// The successor that `block` goes to whenever it is entered from `from`, or None if that is not known.
BlockId outcomeFrom(const Function& function, const Ranges& ranges, BlockId from, BlockId block);

// The estimated bytes of such a copy: the block without its phis, its terminator and the comparison for that.
int sizeWithoutTest(const Policy& policy, const Function& function, BlockId block);

}  // namespace poly8::opt
