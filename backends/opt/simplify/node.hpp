// The simplifier's view of an operation: its opcode, type and operands, by value. A rule holds these while it makes new
// instructions, which would invalidate a reference to an Instruction.
#pragma once

#include "backends/opt/names.hpp"

namespace poly8::opt {

// An operation with a single operand has it in both places. What is no operation, such as a load, a phi or a constant,
// has None in both, so a rule tests `op` before it follows an operand.
struct Node {
    Op op;
    Type type;
    ValueId left = ValueId::None;
    ValueId right = ValueId::None;
};

inline Node nodeOf(const Function& function, ValueId value) {
    const Instruction& instruction = function[value];
    if (!isOperation(instruction.op)) return {instruction.op, instruction.type};
    return {instruction.op, instruction.type, instruction.operands.front(), instruction.operands.back()};
}

constexpr bool isExtension(Op op) { return op == Op::ZExt || op == Op::SExt; }
constexpr bool isNarrower(Type integer, Type other) { return bitsOf(integer) < bitsOf(other); }

}  // namespace poly8::opt
