// What the CPU and the optimization level make worthwhile, and rough costs for passes to compare.
#pragma once

#include "backends/opt/names.hpp"
#include "backends/opt/optimize.hpp"

namespace poly8::opt {

struct Policy {
    Policy(const Module& module, Growth growth);

    bool forSpeed = false;
    bool generous = false;  // bytes may be spent on speed
    // The 6502: wider values cost in proportion, an index is a byte, and a variable is as quick as a temporary.
    bool bytewise = false;
    bool interpreted = false;  // the VM: every instruction costs the same, and size hardly matters
    // Operations are narrowed down to this type, where narrower is cheaper.
    Type narrowest = Type::I8;

    // Estimated bytes of machine code.
    int sizeOf(const Function& function, const Instruction& instruction) const;
    int sizeOf(const Function& function, BlockId block) const;
    int sizeOf(const Function& function) const;
    // Estimated time, in units of which a byte of ordinary code takes one.
    int timeOf(const Function& function, const Instruction& instruction) const;
    int timeOf(const Function& function, BlockId block) const;
    int sizeOfDirect(Type type, Op access) const;
    int loopTestTime() const;  // of the comparison and branch that close a loop
    int callTime() const;      // of a call and its return, besides arguments
};

size_t instructionCount(const Function& function);

}  // namespace poly8::opt
