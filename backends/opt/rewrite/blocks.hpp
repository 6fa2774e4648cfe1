// Edits of blocks and phis that several passes make. They build on the primitives of backends/ir/edit.hpp.
#pragma once

#include <vector>

#include "backends/opt/names.hpp"

namespace poly8::opt {

// A new first phi of the block. It has an operand of None for each predecessor, which the caller must fill.
ValueId addPhi(Function& function, BlockId block, Type type);

// A new block that holds only a jump, and has no edges yet. It takes the source position of `like`.
BlockId addJumpBlock(Function& function, ValueId like);

// Gathers the edges from `sources` to `target` in a new block that jumps to `target`, and returns that block. This is
// how a loop gets its preheader and its single latch.
BlockId splitPredecessors(Function& function, BlockId target, const std::vector<BlockId>& sources);

// Moves an instruction to just before a block's terminator. Its old block lists it until the next sweep().
void moveToEnd(Function& function, ValueId instruction, BlockId block);

}  // namespace poly8::opt
