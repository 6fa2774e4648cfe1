// Makes the variables that carry values between threads Volatile.
#pragma once

#include "backends/opt/interrupts/threads.hpp"

namespace poly8::opt {

void markSharedVariables(Module& module, const Threads& threads);

}  // namespace poly8::opt
