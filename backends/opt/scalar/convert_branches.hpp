// If-conversion: a branch that only chooses between a number and that number plus one becomes arithmetic on its
// condition.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

// It leaves such a branch with a constant condition, for simplifyControlFlow() to remove.
bool convertBranches(const Context& context, Function& function);

}  // namespace poly8::opt
