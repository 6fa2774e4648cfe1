// The order of a function's blocks, and which lie on every path to which.
#pragma once

#include <span>
#include <vector>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

// The entry comes first, and each block before those that it reaches by forward edges. Blocks that only a label
// or assembly reaches follow.
std::vector<BlockId> reversePostorder(const Function& function);

bool hasCycle(const Function& function);

// By block: whether a path of at least one edge leads there from `first`.
std::vector<bool> blocksAfter(const Function& function, BlockId first);

// Puts a block on each edge from a block with several targets to a block with phis and several predecessors.
bool splitCriticalEdges(Function& function);

class Dominators {
public:
    explicit Dominators(const Function& function);

    const std::vector<BlockId>& order() const { return blocks; }  // reverse postorder
    uint32_t position(BlockId block) const { return positions[index(block)]; }
    bool knows(BlockId block) const { return index(block) < positions.size() && position(block) != UINT32_MAX; }

    BlockId parent(BlockId block) const { return parents[index(block)]; }  // None for entry points
    // A block dominates itself.
    bool dominates(BlockId above, BlockId below) const {
        return entered[index(below)] - entered[index(above)] < sizes[index(above)];
    }
    BlockId common(BlockId first, BlockId second) const;  // the nearest that dominates both, or None

private:
    std::vector<BlockId> blocks;
    std::vector<uint32_t> positions;
    std::vector<BlockId> parents;
    std::vector<uint32_t> entered;  // preorder number in the tree
    std::vector<uint32_t> sizes;    // of the subtree
};

}  // namespace poly8::analysis
