// Gives interrupt handlers their own copies of the functions and working storage that they share with other code.
//
// Temporaries and locals are static, so two threads (the main program, one vector's handlers, a callback) cannot be in
// one function at once. A guard can make that safe by saving and restoring them, but takes time in every interrupt. A
// copy takes only room:
//
//     sub start() { ... show(score) }             sub start() { ... show(score) }
//     sub tick()  { show(frames) }        ->      sub tick()  { show__interrupt1(frames) }
//
// Each function returns whether it changed anything.
#pragma once

#include "backends/opt/interrupts/scratch_variables.hpp"
#include "backends/opt/policy.hpp"

namespace poly8::opt {

// Sends the program's own calls of a handler to a copy that will get no guard. In an ordinary call, the guard's restore
// would undo work that the caller wants.
bool redirectCallsOfHandlers(Module& module, const Handlers& handlers);

// A copy has its own values, and so its own temporaries, but still uses the original's variables.
bool copySharedFunctions(Module& module, const Policy& policy, const Threads& threads);

// Copies the Scratch variables that a handler's thread uses only in code that it has to itself.
bool copyScratchVariables(Module& module, const Threads& threads, const ActiveCallCounters& counters);

}  // namespace poly8::opt
