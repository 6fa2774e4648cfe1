// Writes the assembly of an ir::Guard, for either CPU: the routines that save the static working storage which an
// interrupt handler shares with the code that it interrupts, and that restore it.
#pragma once

#include "backends/ir/module.hpp"

namespace poly8::link {

// Gives the guard's savers and restorers their bodies, and adds their variables to the module. The code generator must
// have added its own temporaries to the guard.
void writeGuard(ir::Module& module, const ir::Guard& guard);

}  // namespace poly8::link
