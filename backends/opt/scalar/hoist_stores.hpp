// Stores each item of a list as soon as it is known, where the calls in the later items cannot tell. Then it need not
// be kept through them. Only stores with the flag FromList move: any other stands where the programmer put it.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

bool hoistStores(const Context& context, Function& function);

}  // namespace poly8::opt
