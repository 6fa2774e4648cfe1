// Redundant load elimination: a load takes the value that an earlier load or store of the same place gave or took. A
// store of what the place already holds is removed.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

bool forwardLoads(const Context& context, Function& function);

}  // namespace poly8::opt
