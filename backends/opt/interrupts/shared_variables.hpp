// Makes the variables that carry values between threads Volatile, since Prog8 programs do not declare that.
// A thread is the main program, the interrupt handlers behind one vector, or a callback.
//
//     sub tick() { ready = true }
//     sub start() { sys.set_irq(&tick)   while not ready { } }
//
// Nothing in the loop writes `ready`, so later passes would otherwise load it once, and the loop would never end.
#pragma once

#include "backends/opt/interrupts/analysis/threads.hpp"

namespace poly8::opt {

void markSharedVariables(Module& module, const Threads& threads);

}  // namespace poly8::opt
