// Jump threading: an edge on which the outcome of a block's branch is already known goes past that branch.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

// One call threads each edge past one branch at most.
bool threadJumps(const Context& context, Function& function);

}  // namespace poly8::opt
