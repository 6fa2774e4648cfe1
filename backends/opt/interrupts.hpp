// Keeps interrupt handlers and the code that they interrupt apart.
#pragma once

#include "backends/opt/ir_names.hpp"

namespace poly8::opt {

void separateInterrupts(Module& module);

}  // namespace poly8::opt
