// Keeps a 6502 or 68000 program within its CPU's stack. docs/stack.md says what users see of this.
//
// The deepest use is worked out from the assembled machine code, and a program that needs more than there is gets an
// error. Where only a run can tell the depth, the program gets guards, which are tests that stop it before the stack
// overflows, and is assembled a second time. The steps, in order:
//
//   decode.hpp              what each instruction does to the stack and to the flow of control
//   graph.hpp               one graph of the whole program, whose edges are weighted in bytes of stack
//   paths.hpp               its longest paths, once an edge is taken out of each recursion and each loop that pushes
//   analysis.hpp            the deepest use with one level of each recursion, and the room that there is
//   task_stores.hpp         the memory in which suspended coroutines keep their parts of the stack
//   counted_recursions.hpp  recursions whose depth follows from one argument
//   certain_overflow.hpp    other overflows that constants make certain
//   guards.hpp              run-time tests for the rest
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/ir/module.hpp"

namespace poly8::stack {

// What keeps a recursion, or a loop that pushes, from doing harm. A later value is a stronger promise.
enum class Protection : uint8_t {
    Nothing,
    Wraps,    // it restarts the program, and a 6502's stack is a ring: nothing that is overwritten is needed again
    Guarded,  // a run-time test stops the program in time
    Bounded,  // its depth is known at compile time, and included in the total
};

// A recursion, or a loop that pushes more than it pops.
struct Growth {
    std::string sub;
    bool isRecursion = true;
    Protection protection = Protection::Bounded;
    int32_t levelBytes = 0;  // what each level of the recursion, or trip of the loop, adds
};

// How much stack a program takes, in bytes, and what was added to the program to keep it within that.
struct Usage {
    int32_t host = 0;              // what the system has taken before the program starts
    int32_t calls = 0;             // the deepest chain of calls and pushes, with one level of each recursion
    int32_t levels = 0;            // what the further levels of bounded recursions add to `calls`
    int32_t interrupts = 0;        // what interrupts may add at any moment
    std::optional<uint32_t> room;  // the stack's size; unknown for a library on the 68000
    std::vector<Growth> growths;

    // The simulator recognizes an overflow by these addresses.
    std::optional<uint32_t> overflowRoutine;  // where a failed guard goes
    std::vector<uint32_t> halts;              // without that routine, the guards' branches, which go to themselves

    uint32_t taskBytes = 0;  // the size of the store in which a suspended task keeps its part of the stack
    uint32_t taskCount = 0;  // how many tasks have a store

    int32_t beforeGrowth() const { return host + calls + interrupts; }
    int32_t deepest() const { return beforeGrowth() + levels; }
};

using Assemble = std::function<std::optional<assembler::Assembled>(assembler::Program, Diagnostics&)>;

// Assembles `program`, which was generated from `module`, and fills in `usage`. Null, with errors recorded, if
// `assemble` fails or the stack overflows.
std::optional<assembler::Assembled> assembleWithinStack(assembler::Program program, const ir::Module& module,
                                                        const Assemble& assemble, Sources& sources,
                                                        Diagnostics& diagnostics, Usage& usage);

// Lines for the build's summary.
std::string describe(const Usage& usage);

}  // namespace poly8::stack
