// Loop-invariant code motion: what gives the same value on every trip is computed once, in the preheader.
#pragma once

#include "backends/opt/context.hpp"
#include "backends/opt/loops/canonical_loops.hpp"

namespace poly8::opt {

// It may move a load past the branch that guards it, so Context::indexesAreInBounds must be false afterwards.
bool hoistInvariants(const Context& context, Function& function, const CanonicalLoops& canonical);

}  // namespace poly8::opt
