// Refuses a sub that can end without its results, and an asmsub that can run on into whatever follows it.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// Call it once all that the program needs has been reached.
void refuseMissingReturns(Lowering& lowering);

}  // namespace poly8::lower
