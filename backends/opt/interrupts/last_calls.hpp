// A handler that stands in a vector cannot return. So if its last statement calls the system, that is its way out, and
// becomes the jump that Prog8 makes of it. The handler's guard then ends before the jump, and not after a call that
// never comes back.
//
//     cbm.IRQDFRT()        ->        goto cbm.IRQDFRT
//     return
#pragma once

#include "backends/opt/interrupts/analysis/handlers.hpp"

namespace poly8::opt {

// True if any handler has changed.
bool turnLastCallsIntoJumps(Module& module, const Handlers& handlers);

}  // namespace poly8::opt
