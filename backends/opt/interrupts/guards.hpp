// Puts a Guard around each handler that needs one. It runs after all other passes, when it is known what is left of
// the variables, and nothing will move across the guard's calls.
#pragma once

#include <map>
#include <set>

#include "backends/opt/interrupts/virtual_registers.hpp"

namespace poly8::opt {

// What is decided about a gate's guard while the code is still as the program wrote it.
struct GuardPlan {
    RegisterBytes registers = 0;
    std::set<SymbolId> results;  // Scratch that a caller reads after the gate has returned
};

// `conditions` is what markScratchVariables gave.
void addGuards(Module& module, const Handlers& handlers, const Threads& threads, const std::vector<GuardPlan>& plans,
               const std::map<SymbolId, SymbolId>& conditions);

}  // namespace poly8::opt
