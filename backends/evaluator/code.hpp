// A function in the form that the interpreter runs: one flat list of operations, without phis, whose operands are
// numbers of slots. A slot holds one of the IR's values, so its number is the ValueId.
#pragma once

#include <vector>

#include "backends/evaluator/memory.hpp"

namespace poly8::evaluator {

struct Operation {
    ir::Op op = ir::Op::Unreachable;  // a Phi is a copy from `left`
    ir::Type type = ir::Type::Void;   // of `left`, or of what is loaded, stored, pushed or popped
    ir::Type resultType = ir::Type::Void;

    uint32_t result = 0;  // for a Store: the slot of the value
    uint32_t left = 0;
    uint32_t right = 0;

    // Of a terminator: the steps of its whole block, and the positions of its first two successors.
    uint32_t steps = 0;
    std::array<uint32_t, 2> targets{};

    // An access has its place, if that is known; else `constant` is what it adds to its operands. For an integer
    // operation that is the mask of the result.
    Location place;
    Value constant = 0;

    const ir::Instruction* source = nullptr;
};

struct Code {
    std::vector<Operation> operations;
    std::vector<uint32_t> blockStarts;  // by BlockId

    // With the constants filled in. There is one set, which a recursive call saves.
    std::vector<Value> slots;
};

// The result points into the function.
Code decode(const ir::Function& function, Memory& memory);

}  // namespace poly8::evaluator
