// The optimizer's cost model: what the CPU and the optimization level make worthwhile, and rough sizes and times for
// passes to compare. A wrong estimate costs code quality, never correctness.
#pragma once

#include "backends/opt/names.hpp"
#include "backends/opt/optimize.hpp"

namespace poly8::opt {

struct Policy {
    Policy(const Module& module, Growth growth);

    // -O2: where size and speed conflict in the small, speed wins.
    bool forSpeed = false;
    // -O2 with a budget: code may also be copied for speed, by inlining, unrolling and the like.
    bool mayGrow = false;

    // The 6502. A value costs in proportion to its width, and an index register holds one byte. With only three
    // registers most temporaries live in memory, so a variable is as quick as a temporary.
    bool eightBit = false;
    // The VM. Dispatch dominates, so every instruction costs about the same, and size hardly matters.
    bool interpreted = false;

    // Operations are narrowed down to this type and no further, since a narrower one is no cheaper: I8 on the 6502,
    // I16 on the 68000 with its 16-bit bus, and I32 on the VM.
    Type narrowestCheapType = Type::I8;

    // Estimated bytes of machine code.
    int sizeOf(const Function& function, const Instruction& instruction) const;
    int sizeOf(const Function& function, BlockId block) const;
    int sizeOf(const Function& function) const;
    int sizeOfDirect(Type type, Op access) const;  // of a Load or Store at a constant address

    // Estimated time. The unit is what one byte of straight-line code takes, so for most instructions it is the size.
    int timeOf(const Function& function, const Instruction& instruction) const;
    int timeOf(const Function& function, BlockId block) const;
    int loopTestTime() const;  // of the comparison and branch that close a loop
    int callTime() const;      // of a call and its return, without the arguments
};

// Of those in blocks, so without constants and addresses.
size_t instructionCount(const Function& function);

}  // namespace poly8::opt
