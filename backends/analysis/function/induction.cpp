#include "backends/analysis/function/induction.hpp"

#include <algorithm>
#include <utility>

namespace poly8::analysis {
namespace {

std::optional<CountedExit> exitAt(const Function& function, const Loops& loops, const Loop& loop, BlockId block) {
    const std::vector<BlockId>& targets = function[block].successors;
    if (targets.size() != 2 || loops.loopOf(block) != loop.id) return std::nullopt;
    const bool firstStays = loops.contains(loop, targets[0]);
    if (firstStays == loops.contains(loop, targets[1])) return std::nullopt;
    std::optional<Condition> stays = conditionOnEdge(function, block, targets[firstStays ? 0 : 1]);
    if (!stays || stays->right == ValueId::None) return std::nullopt;
    if (loops.contains(loop, function[stays->right].block)) stays = stays->mirror();
    if (loops.contains(loop, function[stays->right].block)) return std::nullopt;
    const Instruction& counter = function[stays->left];
    const auto attempt = [&](ValueId phi) -> std::optional<CountedExit> {
        const std::optional<Induction> induction = inductionOf(function, loops, loop, phi);
        if (!induction || (stays->left != phi && stays->left != induction->next)) return std::nullopt;
        return CountedExit{*induction,         block,           targets[firstStays ? 1 : 0],
                           stays->left != phi, stays->relation, stays->right};
    };
    if (counter.op != Op::Add) return attempt(stays->left);
    const std::optional<CountedExit> found = attempt(counter.operands[0]);
    return found ? found : attempt(counter.operands[1]);
}

}  // namespace

std::optional<Induction> inductionOf(const Function& function, const Loops& loops, const Loop& loop, ValueId phi) {
    const Instruction& merge = function[phi];
    if (merge.op != Op::Phi || merge.block != loop.header || !isInteger(merge.type)) return std::nullopt;
    Induction induction{.phi = phi};
    for (size_t at = 0; at < merge.operands.size(); ++at) {
        ValueId& slot = loops.contains(loop, function[loop.header].predecessors[at]) ? induction.next : induction.start;
        if (slot != ValueId::None && slot != merge.operands[at]) return std::nullopt;
        slot = merge.operands[at];
    }
    if (induction.start == ValueId::None || induction.next == ValueId::None) return std::nullopt;
    const Instruction& next = function[induction.next];
    if (next.op != Op::Add || (next.operands[0] != phi && next.operands[1] != phi)) return std::nullopt;
    induction.step = next.operands[next.operands[0] == phi ? 1 : 0];
    if (loops.contains(loop, function[induction.step].block)) return std::nullopt;
    if (function.isConstant(induction.step))
        induction.stride = signedValue(merge.type, function.constantOf(induction.step));
    return induction;
}

std::optional<CountedExit> countedExit(const Function& function, const Dominators& dominators, const Loops& loops,
                                       const Loop& loop) {
    BlockId block = loop.latches.front();
    for (const BlockId latch : loop.latches) block = dominators.common(block, latch);
    for (; loops.contains(loop, block); block = dominators.parent(block))
        if (const std::optional<CountedExit> found = exitAt(function, loops, loop, block)) return found;
    return std::nullopt;
}

std::optional<uint64_t> tripCountOf(const Function& function, const CountedExit& exit) {
    const Instruction& start = function[exit.induction.start];
    const Instruction& limit = function[exit.limit];
    const int64_t stride = exit.induction.stride.value_or(0);
    if (stride == 0 || !has(start.op, Floating) || start.op != limit.op || start.symbol != limit.symbol)
        return std::nullopt;
    const auto mask = static_cast<int64_t>(maskOf(start.type));
    int64_t first = (start.immediate + (exit.testsNext ? stride : 0)) & mask;
    int64_t last = limit.immediate & mask;
    if (exit.relation == Relation::NotEqual) {
        const int64_t distance = (stride > 0 ? last - first : first - last) & mask;
        if (distance % stride != 0) return std::nullopt;
        return distance / std::abs(stride) + 1;
    }
    if (start.op == Op::Address || !isOrder(exit.relation) || isUpperBound(exit.relation) != (stride > 0))
        return std::nullopt;
    // Bring every case to an unsigned count upwards.
    const int64_t flip = (isSigned(exit.relation) ? mask / 2 + 1 : 0) ^ (stride < 0 ? mask : 0);
    first ^= flip;
    last = (last ^ flip) + (isStrict(exit.relation) ? 0 : 1);
    const int64_t step = std::abs(stride);
    const int64_t steps = std::max<int64_t>(0, (last - first + step - 1) / step);
    if (first + steps * step > mask) return std::nullopt;
    return steps + 1;
}

}  // namespace poly8::analysis
