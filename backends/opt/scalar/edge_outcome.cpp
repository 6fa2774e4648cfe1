#include "backends/opt/scalar/edge_outcome.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/opt/policy.hpp"

namespace poly8::opt {
namespace {

constexpr int kDeepestOperand = 3;

class Entry {
public:
    Entry(const Function& function, const Ranges& ranges, BlockId from, BlockId block)
        : function(function), ranges(ranges), from(from), block(block) {}

    // The value as `from` knows it; None if the block computes it.
    ValueId before(ValueId value) const {
        if (function[value].block != block) return value;
        return function[value].op == Op::Phi ? incoming(function, value, from) : ValueId::None;
    }

    Range rangeOf(ValueId value, int depth = kDeepestOperand) const {
        if (const ValueId earlier = before(value); earlier != ValueId::None) return ranges.onEdge(earlier, from, block);
        const Instruction& instruction = function[value];
        if (depth == 0 || instruction.op < Op::Add || instruction.op > Op::Concat) return ranges.of(value);
        return apply(instruction.op, instruction.type, rangeOf(instruction.operands.front(), depth - 1),
                     rangeOf(instruction.operands.back(), depth - 1));
    }

    std::optional<bool> holds(ValueId test) const {
        if (const Range range = rangeOf(test); range.min > 0 || range.max == 0) return range.min > 0;
        if (!has(function[test].op, Compares) || function[test].block != block) return std::nullopt;
        const Condition asked{relationOf(function[test].op), before(function[test].operands[0]),
                              before(function[test].operands[1])};
        if (asked.left == ValueId::None || asked.right == ValueId::None) return std::nullopt;
        if (asked.left == asked.right) return !isStrict(asked.relation);
        std::optional<Condition> known = conditionOnEdge(function, from, block);
        if (known && known->right == asked.left) known = known->mirror();
        if (known && known->left == asked.left && known->right == asked.right)
            if (const std::optional<bool> implied = implies(known->relation, asked.relation)) return implied;
        return ranges.decide(asked, from);
    }

private:
    const Function& function;
    const Ranges& ranges;
    BlockId from;
    BlockId block;
};

}  // namespace

BlockId outcomeFrom(const Function& function, const Ranges& ranges, BlockId from, BlockId block) {
    const Entry entry(function, ranges, from, block);
    const Instruction& terminator = function[function.terminator(block)];
    const std::vector<BlockId>& targets = function[block].successors;
    if (terminator.op == Op::Branch) {
        const std::optional<bool> known = entry.holds(terminator.operands[0]);
        return known ? targets[*known ? 0 : 1] : BlockId::None;
    }
    if (terminator.op != Op::Switch) return BlockId::None;
    const Range range = entry.rangeOf(terminator.operands[0]);
    if (!range.isConstant()) return BlockId::None;
    for (size_t at = 1; at < targets.size(); ++at)
        if (function.isConstant(terminator.operands[at], range.min)) return targets[at];
    return targets[0];
}

int sizeWithoutTest(const Policy& policy, const Function& function, BlockId block) {
    const ValueId last = function.terminator(block);
    int size = 0;
    for (const ValueId id : function[block].code)
        if (id != last && function[id].op != Op::Phi &&
            (id != function[last].operands[0] || !has(function[id].op, Compares)))
            size += policy.sizeOf(function, function[id]);
    return size;
}

}  // namespace poly8::opt
