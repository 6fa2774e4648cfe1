// Linear function test replacement: a counter that serves only to end its loop gives way to a cheaper test.
#pragma once

#include "backends/opt/context.hpp"
#include "backends/opt/loops/canonical_loops.hpp"

namespace poly8::opt {

// For the 6502 and the VM. It leaves the old counter as dead code.
bool replaceExitTests(const Context& context, Function& function, const CanonicalLoops& canonical);

}  // namespace poly8::opt
