// What a handler has to itself, its guard need not save. These give it copies of functions and variables.
#pragma once

#include "backends/opt/interrupts/threads.hpp"

namespace poly8::opt {

// The program's own calls of a handler go to a copy, which has no guard.
void divertCallsOfGates(Module& module, const Handlers& handlers);

void copySharedFunctions(Module& module, const Handlers& handlers, const Threads& threads);

// For the Scratch that a handler uses only in code that it has to itself. Those in `conditions` may hold state.
void copyScratchVariables(Module& module, const Handlers& handlers, const Threads& threads,
                          const std::map<SymbolId, SymbolId>& conditions);

}  // namespace poly8::opt
