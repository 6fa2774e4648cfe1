// Checks what a Routine promises. At every stage:
//
// - Each block ends in its only terminator, and has as many successors as that needs. None of them is removed.
// - Each step has a mnemonic of the table, the operands that it takes, and a Transfer exactly if it calls or leaves.
// - A layout lists each block once, the entry first.
#pragma once

#include <string_view>

#include "backends/m68k/form/text.hpp"

namespace poly8::m68k {

enum class Stage : uint8_t {
    // From selection until allocation. These are the allocator's assumptions:
    // - No virtual register is read before it is written, on any path, unless it is a parameter.
    // - A real register is read only in the block that sets it, with no call in between.
    // - A conditional branch directly follows its comparison, so spill code never comes between them.
    // - A preheader is its loop's only way in, and each way out leads to a block that only the loop reaches.
    Virtual,

    // After allocation:
    // - All registers are real, and the 68000 has an instruction for each step.
    // - No register is read before it is written, unless it holds a parameter.
    Allocated,

    // Once the saves around calls are there, also:
    // - No value stays in a register across a call that clobbers it.
    Saved,
};

// Throws InternalError, naming the pass that ran last and showing the routine.
void verify(const Routine& routine, Stage stage, const Names& names, std::string_view after);

}  // namespace poly8::m68k
