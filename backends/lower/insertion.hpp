// Adds instructions in the middle of a finished basic block, for the passes that run after the subs are lowered.
#pragma once

#include <vector>

#include "backends/ir/builder.hpp"

namespace poly8::lower {

// A Builder only appends. So this takes the code from `position` on out of the block, and puts it back when it is
// destroyed. Until then the block is incomplete, and no other Insertion may be made in it. New instructions get the
// source position of the one that they precede.
class Insertion : public ir::Builder {
public:
    Insertion(ir::Module& whole, ir::Function& edited, ir::BlockId where, size_t position);
    Insertion(const Insertion&) = delete;
    Insertion& operator=(const Insertion&) = delete;
    ~Insertion();

    static Insertion before(ir::Module& module, ir::Function& function, ir::ValueId instruction);
    static Insertion beforeTerminator(ir::Module& module, ir::Function& function, ir::BlockId block);
    // These two insert at positionAfter.
    static Insertion after(ir::Module& module, ir::Function& function, ir::BlockId block, ir::ValueId instruction);
    static Insertion atEntry(ir::Module& module, ir::Function& function);

    // Emits a call, and makes `operation`, which must be the next instruction, its Result. Its users need no change.
    void turnIntoCall(ir::ValueId operation, ir::FunctionId callee, std::vector<ir::ValueId> arguments);

private:
    std::vector<ir::ValueId> rest;
};

// Appends a loop that copies bytes between two places that have no index, and goes on in a new block.
void emitByteCopy(ir::Builder& builder, ir::Place target, ir::Place source, uint32_t size);

size_t positionOf(const ir::Function& function, ir::ValueId instruction);

// The first position after an instruction, or with None in the block, where an ordinary instruction may stand. Phis and
// parameters must open their block, and a call's results and flags must follow it at once.
size_t positionAfter(const ir::Function& function, ir::BlockId block, ir::ValueId instruction);

}  // namespace poly8::lower
