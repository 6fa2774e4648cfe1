// Simplifies the control flow graph: folds branches whose outcome is a constant, merges blocks that always run one
// after the other, and bypasses empty ones.
#pragma once

#include "backends/opt/names.hpp"

namespace poly8::opt {

// Safe on a Pinned function, which keeps all the blocks that are still reachable.
bool simplifyControlFlow(Function& function);

}  // namespace poly8::opt
