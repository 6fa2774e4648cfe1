// Proves by induction that a variable never falls below another value, which their ranges alone cannot show:
//
//     for next in gap to last {  hole = next;  do { ...;  hole -= gap } until hole < gap  }
//
// `next` starts at `gap` and only rises, and `hole` comes round only if it is not below. So `hole - gap` never wraps.
#pragma once

#include "backends/analysis/function/range_analysis.hpp"

namespace poly8::analysis {

// Whether `value` is known to be at least `bound` in the block, as unsigned numbers.
bool isNeverBelow(const Function& function, const Dominators& dominators, const Ranges& ranges, ValueId value,
                  ValueId bound, BlockId block);

}  // namespace poly8::analysis
