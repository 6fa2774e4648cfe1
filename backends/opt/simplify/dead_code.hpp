// Dead code elimination: removes the instructions that have no effect and whose values nothing needs.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

// Safe on a Pinned function. It changes no edge, so a loop that does nothing stays.
bool removeDeadCode(const Context& context, Function& function);

}  // namespace poly8::opt
