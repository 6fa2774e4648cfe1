// The blocks are moved into a new vector, and then every BlockId in the function is translated. Each list of
// predecessors keeps its order, so the phis need no change.
#include "backends/ir/reorder.hpp"

#include <utility>
#include <vector>

namespace poly8::ir {

void reorderBlocks(Function& function, std::span<const BlockId> order) {
    std::vector<BlockId> renamed(function.blocks.size(), BlockId::None);  // by old number
    std::vector<Block> blocks;
    for (const BlockId old : order) {
        if (renamed[index(old)] != BlockId::None || function[old].removed) continue;
        renamed[index(old)] = static_cast<BlockId>(blocks.size());
        blocks.push_back(std::move(function[old]));
    }

    for (Block& block : blocks) {
        for (BlockId& next : block.successors) next = renamed[index(next)];
        for (BlockId& previous : block.predecessors) previous = renamed[index(previous)];
    }
    for (Instruction& instruction : function.values)
        if (instruction.block != BlockId::None) instruction.block = renamed[index(instruction.block)];
    function.blocks = std::move(blocks);
}

}  // namespace poly8::ir
