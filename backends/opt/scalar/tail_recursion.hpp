// Tail recursion elimination: a function that ends by calling itself jumps back to its start instead.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

bool removeTailRecursion(const Context& context, Function& function);

}  // namespace poly8::opt
