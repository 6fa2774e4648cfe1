// Loop reversal: a loop whose byte counter rises, and whose trips are independent, runs downwards instead and so needs
// no comparison.
#pragma once

#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/context.hpp"
#include "backends/opt/loops/canonical_loops.hpp"

namespace poly8::mos6502::prepare {

bool reverseLoops(const Context& context, Function& function, const CanonicalLoops& canonical);

}  // namespace poly8::mos6502::prepare
