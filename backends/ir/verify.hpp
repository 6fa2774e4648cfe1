// The IR's verifier, which `--verify` runs after every pass. It checks what function.hpp and ops.inc promise: the order
// of instructions in a block, their operands and types, the edges, and that definitions dominate their uses.
#pragma once

#include <string_view>

#include "backends/ir/module.hpp"

namespace poly8::ir {

// On a fault, throws an InternalError that shows the function. `after` names the stage that ran last.
void verify(const Module& module, const Function& function, std::string_view after);
void verify(const Module& module, std::string_view after);

}  // namespace poly8::ir
