// A place between two instructions, where a pass adds new ones. They take the source position of what follows.
#pragma once

#include <vector>

#include "backends/opt/names.hpp"

namespace poly8::opt {

class Cursor {
public:
    static Cursor atStart(Function& function, BlockId block);  // after phis and parameters
    static Cursor atEnd(Function& function, BlockId block);    // before the terminator
    static Cursor before(Function& function, ValueId instruction);
    static Cursor after(Function& function, ValueId instruction);  // and after its results
    static Cursor beforeTest(Function& function, BlockId block);   // before the block's last comparison and step

    ValueId add(Instruction instruction);
    ValueId add(Op op, Type type, std::vector<ValueId> operands);
    ValueId binary(Op op, ValueId left, ValueId right);  // gives the left operand's type
    ValueId plus(ValueId value, int64_t constant);
    ValueId resize(ValueId value, Type type);  // truncates or zero-extends

private:
    Cursor(Function& function, BlockId block, size_t position) : function(function), block(block), position(position) {}

    Function& function;
    BlockId block;
    size_t position;
};

// The function's own copy of another's constant or address.
ValueId import(Function& function, const Instruction& floating);

// Its operands are None, one for each predecessor.
ValueId addPhi(Function& function, BlockId block, Type type);

// A new block that holds only a jump, and has no edges yet. It takes the source position of `like`.
BlockId addJumpBlock(Function& function, ValueId like);

// Moves the edges from `sources` to `target` onto a new block that jumps to `target`, and splits the phis.
BlockId splitPredecessors(Function& function, BlockId target, const std::vector<BlockId>& sources);

// Moves an instruction to the end of a block. Its old block lists it until the next sweep.
void moveToEnd(Function& function, ValueId instruction, BlockId block);

// Collects the values that give way to others, and applies them all in one walk.
class Replacements {
public:
    explicit Replacements(Function& function) : function(function) {}

    void replace(ValueId old, ValueId with);  // also removes `old`
    ValueId resolve(ValueId value) const;
    bool apply();  // also sweeps; true if there were any

private:
    Function& function;
    std::vector<ValueId> table;
};

}  // namespace poly8::opt
