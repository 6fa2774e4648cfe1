// Strength reduction: a product or an address that is computed from a loop's counter becomes a counter itself.
#pragma once

#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/context.hpp"
#include "backends/opt/loops/canonical_loops.hpp"

namespace poly8::mos6502::prepare {

// Context::addressingIsChosen must be set afterwards, or the simplifier may undo it.
bool reduceStrength(const Context& context, Function& function, const CanonicalLoops& canonical);

}  // namespace poly8::mos6502::prepare
