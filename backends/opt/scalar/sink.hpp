// Code sinking: moves an operation down to the block that dominates all its uses, so that the paths that do not need it
// do not pay for it.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

// It may leave empty blocks, for simplifyControlFlow() to remove.
bool sinkInstructions(const Context& context, Function& function);

}  // namespace poly8::opt
