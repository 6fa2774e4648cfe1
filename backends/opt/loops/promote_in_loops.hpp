// Scalar promotion: a variable that a loop stores to is kept in an SSA value while the loop runs.
#pragma once

#include "backends/opt/context.hpp"
#include "backends/opt/loops/canonical_loops.hpp"

namespace poly8::opt {

bool promoteInLoops(const Context& context, Function& function, const CanonicalLoops& canonical);

}  // namespace poly8::opt
