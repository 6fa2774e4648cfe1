// Moves the guard (the saving and restoring of shared storage) from the program's interrupt handlers up into the
// library, where one of them cannot have a guard of its own.
//
// The library enters the sub that was given to sys.set_irq() through a compiled sub that only jumps to it:
//
//     sub enter_handler() -> bool {              sub enter_handler() -> bool {
//         goto irq_handler                ->         return call(irq_handler)
//     }                                          }
//
// With the jump, each of the program's subs is a handler, with a guard that can be small and start late. With the call,
// `enter_handler` is the only handler, and its one guard covers them all.
#pragma once

#include "backends/opt/interrupts/analysis/handlers.hpp"

namespace poly8::opt {

// If it returns true, the handlers must be searched for again.
bool moveGuardsToDispatch(Module& module, const Handlers& handlers, const CodeGraph& graph);

}  // namespace poly8::opt
