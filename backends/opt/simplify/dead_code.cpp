// Removes instructions whose values nothing needs. Loops always stay, because programs use empty ones to wait.
#include "backends/opt/simplify/dead_code.hpp"

#include <utility>

#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

bool isNeeded(const Context& context, const Function& function, const Instruction& instruction) {
    if (instruction.op == Op::Load) return !isPlain(instruction);
    // A pinned function's assembly may want what a call leaves in the registers.
    if (instruction.op == Op::Call && context.effects != nullptr && !function.is(Pinned))
        return !context.effects->isRemovable(instruction);
    return !has(instruction.op, Pure);
}

}  // namespace

bool removeDeadCode(const Context& context, Function& function) {
    std::vector<uint8_t> live(function.values.size());
    std::vector<ValueId> pending;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code)
            if (isNeeded(context, function, function[id])) {
                live[index(id)] = 1;
                pending.push_back(id);
            }
    while (!pending.empty()) {
        const ValueId id = pending.back();
        pending.pop_back();
        for (const ValueId operand : function[id].operands)
            if (std::exchange(live[index(operand)], 1) == 0) pending.push_back(operand);
    }
    bool changed = false;
    for (Block& block : function.blocks)
        changed |= 0 != std::erase_if(block.code, [&](ValueId id) {
                       if (live[index(id)] == 0) markRemoved(function, id);
                       return live[index(id)] == 0;
                   });
    return changed;
}

}  // namespace poly8::opt
