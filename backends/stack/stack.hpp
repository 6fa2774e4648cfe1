// Keeps a 6502 or 68000 program within its CPU's stack. The deepest use is worked out from the finished machine code,
// and a program that needs more than there is is refused. Where only a run can tell the depth, the program gets guards
// that stop it in time, and is assembled again.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/ir/module.hpp"

namespace poly8::stack {

// What keeps a growth within the stack, from the weakest on.
enum class Cover : uint8_t {
    Nothing,
    Wraps,    // it is a restart, and a 6502's stack is a ring: nothing that is overwritten is needed again
    Guarded,  // a test stops the program in time
    Bounded,  // its depth is known, and counted
};

// A recursion, or a loop that pushes.
struct Growth {
    std::string sub;
    bool isRecursion = true;
    Cover cover = Cover::Bounded;
    int32_t level = 0;  // the bytes that each level or trip takes
};

// In bytes.
struct Usage {
    int32_t host = 0;    // taken before the program starts
    int32_t calls = 0;   // with one level of each recursion
    int32_t levels = 0;  // what bounded recursions add to `calls`
    int32_t interrupts = 0;
    std::optional<uint32_t> room;  // unknown for a library on the 68000
    std::vector<Growth> growths;
    std::optional<uint32_t> overflowRoutine;  // where a failed guard goes
    std::vector<uint32_t> halts;              // without that routine, the guards' branches, which go to themselves
    uint32_t taskBytes = 0;                   // of the store in which each suspended task keeps its part of the stack
    uint32_t taskCount = 0;                   // how many tasks have one

    int32_t beforeGrowth() const { return host + calls + interrupts; }
    int32_t deepest() const { return beforeGrowth() + levels; }
};

using Assemble = std::function<std::optional<assembler::Assembled>(assembler::Program, Diagnostics&)>;

// Null, with errors recorded, if `assemble` fails or the stack overflows. `program` was generated from `module`.
std::optional<assembler::Assembled> assembleWithinStack(assembler::Program program, const ir::Module& module,
                                                        const Assemble& assemble, Sources& sources,
                                                        Diagnostics& diagnostics, Usage& usage);

// Lines for the build's summary.
std::string describe(const Usage& usage);

}  // namespace poly8::stack
