// Mark and sweep: what has an effect is live, and so is every operand of what is live. Unlike counting uses, this also
// removes a cycle of values that only feed each other, such as a counter that nothing reads.
//
// Every branch counts as live. So an empty loop stays, as it must: programs use such loops to wait.
//
// An access is Plain if it is known to reach only RAM that no device or interrupt handler shares. A function is pinned
// if it contains assembly or is entered at a label, so that control may arrive in it by ways that its edges do not
// show. `context.effects` tells which calls store nothing and are sure to return; until it is there, every call stays.
#include "backends/opt/simplify/dead_code.hpp"

#include <vector>

#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

bool hasEffect(const Context& context, const Function& function, const Instruction& instruction) {
    // A device may react to being read.
    if (instruction.op == Op::Load) return !isPlain(instruction);

    // In a pinned function, assembly after the call may want what the call leaves in the registers.
    if (instruction.op == Op::Call && context.effects != nullptr && !function.is(Pinned))
        return !context.effects->isRemovable(instruction);

    return !has(instruction.op, Pure);
}

// By index(ValueId). They are bytes and not bits because this runs after nearly every pass.
std::vector<uint8_t> markLive(const Context& context, const Function& function) {
    std::vector<uint8_t> isLive(function.values.size());
    std::vector<ValueId> pending;
    const auto mark = [&](ValueId id) {
        if (isLive[index(id)] != 0) return;
        isLive[index(id)] = 1;
        pending.push_back(id);
    };

    for (const Block& block : function.blocks)
        for (const ValueId id : block.code)
            if (hasEffect(context, function, function[id])) mark(id);

    while (!pending.empty()) {
        const ValueId id = pending.back();
        pending.pop_back();
        for (const ValueId operand : function[id].operands) mark(operand);
    }
    return isLive;
}

}  // namespace

bool removeDeadCode(const Context& context, Function& function) {
    const std::vector<uint8_t> isLive = markLive(context, function);
    const auto removeIfDead = [&](ValueId id) {
        if (isLive[index(id)] != 0) return false;
        markRemoved(function, id);
        return true;
    };

    size_t removed = 0;
    for (Block& block : function.blocks) removed += std::erase_if(block.code, removeIfDead);
    return removed != 0;
}

}  // namespace poly8::opt
