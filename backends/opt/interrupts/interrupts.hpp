// Keeps interrupt handlers from corrupting the code that they interrupt. docs/interrupts.md says what a program can
// rely on. This comment describes how the passes in this folder provide it.
//
// THE PROBLEM. In Prog8 a handler is an ordinary sub with no mark, and every local variable is static. Two things go
// wrong:
//
//     sub tick() {                            sub start() {
//         frames++                                sys.set_irq(&tick)
//         show(frames)                            while frames < 600
//     }                                               show(score)
//                                             }
//
// 1. Storage that should be private is shared. If `tick` comes while the main program is in `show`, it overwrites that
//    call's parameter, locals and temporaries.
// 2. Storage that should be shared looks private. Nothing in the loop writes `frames`, so the optimizer would read it
//    once. And the 6502 reads it a byte at a time, so an interrupt in between gives a value that it never had.
//
// TERMS.
// - piece:       one %asm statement, or the body of an asmsub.
// - vector:      where an interrupt starts. The assembly that it runs from there on is its *dispatchers*.
// - handler:     a compiled function at which an interrupt arrives (HandlerEntry). The entries of an `%output library`
//                count too, since a host may call one from its own interrupt.
// - callback:    any other function that assembly or the system may call.
// - thread:      code of which one run never overlaps another: the main program, the handlers behind one vector, or one
//                callback.
// - Scratch:     the trait of a variable that is working storage, whose value means nothing once its users have
//                returned. Each thread should see its own. Every other variable is meant to be shared.
// - guard:       a pair of routines that save storage when a handler starts, and restore it when it ends (ir::Guard).
//
// THE ANALYSES, in analysis/, each built on the one before: where the addresses of code go (code_addresses), what can
// call or jump to what (code_graph), which functions are handlers (handlers), which threads use each function and
// variable (threads), and which of cx16.r0 to r15 a handler uses as temporaries (virtual_registers).
//
// THE PASSES. separate() runs these, before the optimizations:
// - contended_flags:    tells library code whether it ever runs in an interrupt.
// - last_calls:         makes a jump of the call by which a handler leaves for the system.
// - dispatch:           moves the guard up into the library where a handler cannot have its own.
// - scratch_variables:  finds the locals that are Scratch.
// - handler_copies:     gives handlers their own copies of shared functions and Scratch, which is the cheap cure for 1.
// - guard_plans:        notes what a guard must and must not save, while the code still shows the program's intent.
// - shared_variables:   makes the variables that threads share on purpose Volatile, which cures the first half of 2.
// - torn_reads:         repeats a read of several bytes if a handler came in between, which cures the second half.
//
// guard() runs after all optimization, and cures what is left of 1 by saving and restoring:
// - guards:             lists the storage that is still shared.
// - guard_start:        finds how late the saving may be done.
// - guard_calls:        inserts the calls. The code generator then adds its temporaries and writes the routines.
#pragma once

#include <vector>

#include "backends/opt/context.hpp"
#include "backends/opt/interrupts/guard_plans.hpp"
#include "backends/opt/interrupts/scratch_variables.hpp"

namespace poly8::opt {

class Interrupts {
public:
    explicit Interrupts(const Context& context) : context(context), module(context.module) {}

    // Must run before any pass that assumes that memory changes only where the IR says so.
    void separate();

    // Must run after the last pass, since only then is it known what storage is left, and nothing may move across the
    // guards' calls.
    void guard();

private:
    const Context& context;
    Module& module;

    // What separate() leaves for guard().
    Handlers handlers;
    std::vector<GuardPlan> plans;  // one for each of handlers.entries
    ActiveCallCounters counters;
};

}  // namespace poly8::opt
