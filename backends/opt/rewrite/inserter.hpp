// An insertion point between two instructions of a block, through which a pass adds new ones. They come out in the
// order in which they are added, and take the source position of the instruction that follows them.
//
// It holds a position by number, so it is out of date once anything else adds code earlier in the same block.
#pragma once

#include <vector>

#include "backends/opt/names.hpp"

namespace poly8::opt {

class Inserter {
public:
    static Inserter atStart(Function& function, BlockId block);  // after the phis and parameters
    static Inserter atEnd(Function& function, BlockId block);    // before the terminator
    static Inserter before(Function& function, ValueId instruction);
    static Inserter after(Function& function, ValueId instruction);  // and after a call's results
    // Before the step and the comparison that feed the terminator, so that nothing comes between the instruction that
    // sets the CPU's flags and the branch.
    static Inserter beforeTest(Function& function, BlockId block);

    ValueId add(Instruction instruction);
    ValueId add(Op op, Type type, std::vector<ValueId> operands);
    ValueId binary(Op op, ValueId left, ValueId right);  // gives the left operand's type

    // These two fold constants, and add no instruction where none is needed.
    ValueId plus(ValueId value, int64_t constant);
    ValueId resize(ValueId value, Type type);  // truncates or zero-extends

private:
    Inserter(Function& function, BlockId block, size_t position)
        : function(function), block(block), position(position) {}

    Function& function;
    BlockId block;
    size_t position;
};

}  // namespace poly8::opt
