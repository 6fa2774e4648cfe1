// Loop rotation: a loop that is tested at the top gets a copy of its test in front, and is then tested at the bottom.
#pragma once

#include "backends/opt/context.hpp"
#include "backends/opt/loops/canonical_loops.hpp"

namespace poly8::opt {

bool rotateLoops(const Context& context, Function& function, const CanonicalLoops& canonical);

}  // namespace poly8::opt
