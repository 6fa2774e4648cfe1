// Changes to a function that keep its blocks, edges and phis consistent with each other.
#pragma once

#include <span>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::ir {

ValueId insert(Function& function, BlockId block, size_t position, Instruction instruction);
ValueId insertBeforeTerminator(Function& function, BlockId block, Instruction instruction);

// Removal is two steps, so that it stays linear: mark any number of instructions, then sweep them out.
inline void markRemoved(Function& function, ValueId value) { function[value].block = BlockId::None; }
void sweep(Function& function);  // drops from each block the instructions whose `block` is another

// Rewrites every operand v to replacements[v], following chains; None or a missing entry keeps it.
void replaceUses(Function& function, std::span<const ValueId> replacements);

size_t phiCount(const Function& function, BlockId block);
size_t predecessorIndex(const Function& function, BlockId block, BlockId predecessor);
ValueId incoming(const Function& function, ValueId phi, BlockId predecessor);

// Sets a block's successors. Blocks that lose the edge lose their phi operands. Blocks that gain it get a last
// phi operand of None, which the caller must fill.
void setSuccessors(Function& function, BlockId block, std::vector<BlockId> successors);

// Turns the block's terminator into a Jump, with setSuccessors' rules.
void makeJump(Function& function, BlockId block, BlockId target);

// Puts a new block on every edge from `from` to `to`.
BlockId splitEdge(Function& function, BlockId from, BlockId to);

// Moves the code from `position` on, with the outgoing edges, to a new block, and jumps there.
BlockId splitBlock(Function& function, BlockId block, size_t position);

// Removes the blocks that neither the entry nor a labelled block reaches. In a function with Asm instructions,
// whose labels are not known here, blocks that hold one count as labelled. True if there were any.
bool removeUnreachableBlocks(Function& function);

}  // namespace poly8::ir
