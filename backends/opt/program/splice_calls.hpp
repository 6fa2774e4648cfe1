// The mechanics of inlining: replaces calls by copies of their callees' bodies. inline_calls.cpp decides which calls.
#pragma once

#include <vector>

#include "backends/opt/names.hpp"

namespace poly8::opt {

// `calls` are Call instructions of `caller`, in their order in its code, and have no Flag instructions. The callees are
// other functions of the kind Code that leave only by Return. The caller is left valid, but not simplified.
void spliceCalls(Module& module, Function& caller, const std::vector<ValueId>& calls);

}  // namespace poly8::opt
