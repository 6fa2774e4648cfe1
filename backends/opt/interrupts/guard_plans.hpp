// The part of each interrupt handler's guard (the code that saves shared storage on entry and restores it on exit) that
// has to be decided before optimization.
//
// These decisions guess the program's intent from the way it is written. Optimization would change the evidence:
//
//     cx16.r0 = speed * 2         ; r0 is written and then read, so it is a temporary, which the guard saves
//     x += cx16.r0                ; with this load forwarded, r0 would look like a message to the main program
#pragma once

#include <set>
#include <vector>

#include "backends/opt/interrupts/analysis/fixed_addresses.hpp"
#include "backends/opt/interrupts/analysis/threads.hpp"

namespace poly8::opt {

struct GuardPlan {
    RegisterBytes savedRegisters = 0;  // of cx16.r0 to r15
    std::set<SymbolId> results;        // not to be restored even if they are Scratch, since a caller may read them
};

// Gives a plan for each of Threads::handlerRuns(). It also makes the virtual registers that carry values between
// threads Volatile.
std::vector<GuardPlan> planGuards(Module& module, const CallGraph& callGraph, const Threads& threads);

}  // namespace poly8::opt
