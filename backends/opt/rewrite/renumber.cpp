// Moves what is still in use into new arrays, and then translates every reference from the old numbers to the new.
#include "backends/opt/rewrite/renumber.hpp"

#include <utility>
#include <vector>

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::opt {

void renumber(Function& function) {
    std::vector<ValueId> newValueIds(function.values.size(), ValueId::None);
    std::vector<BlockId> newBlockIds(function.blocks.size(), BlockId::None);
    std::vector<Instruction> values;
    std::vector<Block> blocks;

    // Moves the instruction over when it is first met. With the room reserved, that invalidates no reference.
    values.reserve(function.values.size());
    const auto newIdOf = [&](ValueId id) {
        if (newValueIds[index(id)] == ValueId::None) {
            newValueIds[index(id)] = static_cast<ValueId>(values.size());
            values.push_back(std::move(function[id]));
        }
        return newValueIds[index(id)];
    };

    const std::vector<BlockId> order = function.is(Pinned) ? function.blockIds() : reversePostorder(function);
    for (const BlockId id : order) {
        newBlockIds[index(id)] = static_cast<BlockId>(blocks.size());
        Block& block = blocks.emplace_back(std::move(function[id]));
        for (ValueId& value : block.code) value = newIdOf(value);
    }

    // Constants and addresses are in no block. They are met only here, as operands, so unused ones are dropped.
    const size_t valuesInBlocks = values.size();
    for (size_t at = 0; at < valuesInBlocks; ++at) {
        values[at].block = newBlockIds[index(values[at].block)];
        for (ValueId& operand : values[at].operands) operand = newIdOf(operand);
    }
    for (auto& [key, value] : function.interned) value = newValueIds[index(value)];
    std::erase_if(function.interned, [](const auto& entry) { return entry.second == ValueId::None; });

    for (Block& block : blocks) {
        for (BlockId& next : block.successors) next = newBlockIds[index(next)];
        for (BlockId& previous : block.predecessors) previous = newBlockIds[index(previous)];
    }

    function.values = std::move(values);
    function.blocks = std::move(blocks);
}

}  // namespace poly8::opt
