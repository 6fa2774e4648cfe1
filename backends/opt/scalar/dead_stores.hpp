// Dead store elimination: removes a store if every path from it overwrites the place before anything can read it.
#pragma once

#include "backends/opt/context.hpp"

namespace poly8::opt {

bool removeDeadStores(const Context& context, Function& function);

}  // namespace poly8::opt
