// Puts a guard (ir::Guard) around each interrupt handler that needs one: a call that saves the static storage which the
// handler shares with the code that it interrupts, and a call that restores it.
//
//     sub tick() {                        sub tick() {
//         x += speed * 0.5        ->          tick.save()         ; the operands of the library's float arithmetic
//     }                                       x += speed * 0.5
//                                             tick.restore()
//                                         }
//
// Without it, a float operation that the main program is in the middle of would go on with the handler's operands.
#pragma once

#include <vector>

#include "backends/opt/interrupts/guard_plans.hpp"
#include "backends/opt/interrupts/scratch_variables.hpp"

namespace poly8::opt {

// It runs after all other passes. `plans` and `counters` are from planGuards() and markScratchVariables(), which ran
// before them. The function trait Overlaps must be up to date.
void addGuards(Module& module, const Threads& threads, const std::vector<GuardPlan>& plans,
               const ActiveCallCounters& counters);

}  // namespace poly8::opt
