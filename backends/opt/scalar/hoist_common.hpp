// Code hoisting: what both arms of a branch begin by computing is computed once, before the branch.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

bool hoistCommonCode(const Context& context, Function& function);

}  // namespace poly8::opt
