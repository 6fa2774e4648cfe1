// The library enters a handler through a sub that only jumps to it. That leaves each handler a guard of its own, which
// can be small and begin late. Where a handler cannot have one, the jump becomes a call, and that sub the only gate.
#pragma once

#include "backends/opt/interrupts/threads.hpp"

namespace poly8::opt {

// True if it changed any, so that the handlers must be found again.
bool guardAtDispatch(Module& module, const Handlers& handlers, const Threads& threads);

}  // namespace poly8::opt
