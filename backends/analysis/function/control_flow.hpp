// The shape of a function's control flow graph: the order of its blocks, what reaches what, and dominators. All are
// snapshots, which do not follow later changes to the edges.
//
// An ordinary function is entered only at its first block. A Pinned one may also be entered at a labelled block, or at
// a label inside its assembly, so each of its blocks counts as reachable.
#pragma once

#include <span>
#include <vector>

#include "backends/analysis/ir_names.hpp"
#include "support/graph/dominator_tree.hpp"

namespace poly8::analysis {

// The entry comes first, and each block before those that it reaches by forward edges. The blocks of a Pinned function
// that the entry does not reach follow.
std::vector<BlockId> reversePostorder(const Function& function);

// Whether any block can run twice in one call. Unlike Loops, this sees irreducible cycles too.
bool hasCycle(const Function& function);

// By index(BlockId): whether a path of at least one edge leads there from `first`.
std::vector<bool> blocksAfter(const Function& function, BlockId first);

// The edges into a block, in the form that support/graph takes.
inline auto predecessorsIn(const Function& function) {
    return [&function](BlockId block) -> const std::vector<BlockId>& { return function[block].predecessors; };
}

// Its order() is reversePostorder(). An entry point has the parent None, and so has a block that two entry points reach
// by separate paths.
class Dominators : public graph::DominatorTree<BlockId> {
public:
    explicit Dominators(const Function& function);
};

}  // namespace poly8::analysis
