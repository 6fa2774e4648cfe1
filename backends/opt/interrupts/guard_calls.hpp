// Adds the calls of a guard's routines to a gate, and those routines, still empty, to the guard.
#pragma once

#include "backends/opt/interrupts/handlers.hpp"

namespace poly8::opt {

// It saves before the instruction `start`, or if that is None, wherever the interrupt enters.
void addGuardCalls(Module& module, const Routes& routes, Guard& guard, const Gate& gate, ValueId start);

}  // namespace poly8::opt
