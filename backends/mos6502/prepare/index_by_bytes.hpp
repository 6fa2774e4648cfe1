// Makes a loop that walks through memory keep its pointers still and step one byte index.
#pragma once

#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/context.hpp"
#include "backends/opt/loops/canonical_loops.hpp"

namespace poly8::mos6502::prepare {

// Context::addressingIsChosen must be set afterwards, or the simplifier may undo it.
bool indexByBytes(const Context& context, Function& function, const CanonicalLoops& canonical);

}  // namespace poly8::mos6502::prepare
