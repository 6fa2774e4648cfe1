// Checks what function.hpp and ops.inc promise: shapes, types, edges, and that definitions dominate their uses.
#pragma once

#include <string_view>

#include "backends/ir/module.hpp"

namespace poly8::ir {

// Throws InternalError, naming the stage that ran last and showing the function.
void verify(const Module& module, const Function& function, std::string_view after);
void verify(const Module& module, std::string_view after);

}  // namespace poly8::ir
