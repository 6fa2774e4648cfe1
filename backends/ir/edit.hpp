// Changes to a function that keep it consistent. The IR states some things twice: an edge is in one block's successors
// and in the other's predecessors, a phi has an operand for each predecessor, and an instruction names the block that
// lists it. These functions change both sides together.
#pragma once

#include <span>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::ir {

ValueId insert(Function& function, BlockId block, size_t position, Instruction instruction);
ValueId insertBeforeTerminator(Function& function, BlockId block, Instruction instruction);

// Removal takes two steps, so that removing many instructions takes linear time: mark each, and then sweep once.
// Sweeping drops from a block's list every instruction whose `block` is not that block, so it also completes a move.
inline void markRemoved(Function& function, ValueId value) { function[value].block = BlockId::None; }
void sweep(Function& function);

// Rewrites every operand v to replacements[v], and so on if that is replaced too. None, or no entry, keeps v. The IR
// has no lists of uses, so this walks the whole function: collect the replacements of a pass, and call it once.
void replaceUses(Function& function, std::span<const ValueId> replacements);

size_t phiCount(const Function& function, BlockId block);
size_t predecessorIndex(const Function& function, BlockId block, BlockId predecessor);
// The phi's operand for the edge from `predecessor`.
ValueId incoming(const Function& function, ValueId phi, BlockId predecessor);

// Sets a block's successors. Blocks that lose the edge lose their phi operands. Blocks that gain it get a last
// phi operand of None, which the caller must fill.
void setSuccessors(Function& function, BlockId block, std::vector<BlockId> successors);

// Turns the block's terminator into a Jump, with setSuccessors' rules.
void makeJump(Function& function, BlockId block, BlockId target);

// Leads all edges from `from` to `to` through one new block, and returns that. The phis of `to` keep their operands.
BlockId splitEdge(Function& function, BlockId from, BlockId to);

// Moves the code from `position` on, with the outgoing edges, to a new block, and jumps there. Returns the new block.
BlockId splitBlock(Function& function, BlockId block, size_t position);

// Removes the blocks that neither the entry nor a labelled block reaches, and returns whether there were any. A block
// with an Asm instruction counts as labelled, since the assembly may define labels that are not known here.
bool removeUnreachableBlocks(Function& function);

}  // namespace poly8::ir
