// The clean-up that follows most passes. It ends by renumbering, so that analyses pay only for what is left.
#include <algorithm>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/opt/passes.hpp"

namespace poly8::opt {
namespace {

constexpr int kMostRounds = 3;

}  // namespace

void renumber(Function& function) {
    std::vector<ValueId> valueNumbers(function.values.size(), ValueId::None);
    std::vector<BlockId> blockNumbers(function.blocks.size(), BlockId::None);
    std::vector<Instruction> values;
    std::vector<Block> blocks;
    const auto numberOf = [&](ValueId id) {
        if (valueNumbers[index(id)] == ValueId::None) {
            valueNumbers[index(id)] = static_cast<ValueId>(values.size());
            values.push_back(std::move(function[id]));
        }
        return valueNumbers[index(id)];
    };
    values.reserve(function.values.size());
    for (const BlockId id : function.is(Pinned) ? function.blockIds() : reversePostorder(function)) {
        blockNumbers[index(id)] = static_cast<BlockId>(blocks.size());
        for (ValueId& value : blocks.emplace_back(std::move(function[id])).code) value = numberOf(value);
    }
    for (size_t at = 0, count = values.size(); at < count; ++at) {
        values[at].block = blockNumbers[index(values[at].block)];
        for (ValueId& operand : values[at].operands) operand = numberOf(operand);
    }
    for (Block& block : blocks) {
        for (BlockId& next : block.successors) next = blockNumbers[index(next)];
        for (BlockId& previous : block.predecessors) previous = blockNumbers[index(previous)];
    }
    for (auto& entry : function.interned) entry.second = valueNumbers[index(entry.second)];
    std::erase_if(function.interned, [](const auto& entry) { return entry.second == ValueId::None; });
    function.values = std::move(values);
    function.blocks = std::move(blocks);
}

void tidy(const Context& context, Function& function, Depth depth) {
    removeDeadCode(context, function);
    simplifyControlFlow(function);
    for (int round = 0; round < kMostRounds; ++round) {
        if (!simplifyInstructions(context, function, round == 0 ? depth : Depth::Quick)) break;
        removeDeadCode(context, function);
        const bool reshaped = simplifyControlFlow(function);
        if (reshaped) removeDeadCode(context, function);
        if (!reshaped && (round != 0 || depth == Depth::Quick)) break;
    }
    if (2 * function.values.size() > 3 * (instructionCount(function) + function.interned.size())) renumber(function);
}

}  // namespace poly8::opt
