// Inserts a guard's calls into an interrupt handler: one that saves the shared storage wherever control comes in, and
// one that restores it wherever control goes out. The routines that they call are added to the module and to the guard,
// but are left empty for the code generator to write.
#pragma once

#include "backends/opt/interrupts/analysis/handlers.hpp"

namespace poly8::opt {

// `savePoint` is the instruction before which to save, from findLatestSavePoint(). If it is None, the guard saves
// wherever the interrupt enters the function.
void addGuardCalls(Module& module, const CodeGraph& graph, Guard& guard, const HandlerEntry& handler,
                   ValueId savePoint);

}  // namespace poly8::opt
