// Refuses a recursive call that can see the address of a reentrant sub's variable.
#pragma once

#include "backends/lower/abi/call_cycles.hpp"

namespace poly8::lower {

// The call may see it as an argument, or anywhere in memory. `cycles` must have every cycle that is possible.
void refuseAddressesInRecursion(Lowering& lowering, const CallCycles& cycles);

}  // namespace poly8::lower
