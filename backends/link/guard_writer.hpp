// Writes the assembly of an interrupt handler's Guard, for either CPU.
#pragma once

#include "backends/ir/module.hpp"

namespace poly8::link {

// The code generator must have added its own temporaries to the guard.
void writeGuard(ir::Module& module, const ir::Guard& guard);

}  // namespace poly8::link
