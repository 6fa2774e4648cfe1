// Evaluates a block's test on ranges, as if the block had only the one predecessor. Each of its phis then is the
// operand from that edge, and whatever the predecessor's own branch has shown still holds.
//
// A Range has unsigned bounds (`min`, `max`), signed bounds, and masks of the bits that are known to be `zeros` and
// `ones`. ranges.of() holds wherever a value is used, and ranges.onEdge() adds what the branches up to that edge show.
// A Branch goes to its first successor if its operand is not 0.
#include "backends/opt/scalar/edge_outcome.hpp"

#include <optional>
#include <vector>

#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

// Operations that are followed from the test towards the phis. A deeper one gets the range that it has on any edge.
constexpr int kDeepestOperand = 3;

// What is known about a block's values when it is entered along one edge.
class EdgeFacts {
public:
    EdgeFacts(const Function& function, const Ranges& ranges, BlockId from, BlockId block)
        : function(function), ranges(ranges), from(from), block(block) {}

    Range rangeOf(ValueId value, int depth = kDeepestOperand) const {
        const ValueId earlier = inPredecessor(value);
        if (earlier != ValueId::None) return ranges.onEdge(earlier, from, block);

        const Instruction& instruction = function[value];
        if (depth == 0 || !isIntegerOperation(instruction.op)) return ranges.of(value);
        return apply(instruction.op, instruction.type, rangeOf(instruction.operands.front(), depth - 1),
                     rangeOf(instruction.operands.back(), depth - 1));
    }

    // Whether a Branch on this value is taken.
    std::optional<bool> isTrue(ValueId test) const {
        const Range range = rangeOf(test);
        if (range.min > 0) return true;
        if (range.max == 0) return false;

        // Ranges cannot tell how two unknown values relate, but an earlier comparison of the same two can. A bool that
        // comes from another block is not looked into, which only loses a chance.
        const Instruction& comparison = function[test];
        if (!has(comparison.op, Compares) || comparison.block != block) return std::nullopt;
        const Condition asked{relationOf(comparison.op), inPredecessor(comparison.operands[0]),
                              inPredecessor(comparison.operands[1])};
        if (asked.left == ValueId::None || asked.right == ValueId::None) return std::nullopt;
        if (asked.left == asked.right) return !isStrict(asked.relation);

        // First the branch that takes this edge, and then those that dominate the predecessor.
        if (const std::optional<bool> implied = impliedByEdge(asked)) return implied;
        return ranges.decide(asked, from);
    }

private:
    // Phi translation: the value under the name that it has in the predecessor. None if the block itself computes it.
    ValueId inPredecessor(ValueId value) const {
        if (function[value].block != block) return value;
        return function[value].op == Op::Phi ? incoming(function, value, from) : ValueId::None;
    }

    std::optional<bool> impliedByEdge(const Condition& asked) const {
        std::optional<Condition> known = conditionOnEdge(function, from, block);
        if (!known) return std::nullopt;

        if (known->right == asked.left) known = known->mirror();
        if (known->left != asked.left || known->right != asked.right) return std::nullopt;
        return implies(known->relation, asked.relation);
    }

    const Function& function;
    const Ranges& ranges;
    BlockId from;
    BlockId block;
};

}  // namespace

BlockId outcomeFrom(const Function& function, const Ranges& ranges, BlockId from, BlockId block) {
    const EdgeFacts facts(function, ranges, from, block);
    const Instruction& terminator = function[function.terminator(block)];
    const std::vector<BlockId>& targets = function[block].successors;

    if (terminator.op == Op::Branch) {
        const std::optional<bool> isTaken = facts.isTrue(terminator.operands[0]);
        if (!isTaken) return BlockId::None;
        return targets[*isTaken ? 0 : 1];
    }

    // A switch's operand i is the case for target i, and its first target is the default.
    if (terminator.op != Op::Switch) return BlockId::None;
    const Range selector = facts.rangeOf(terminator.operands[0]);
    if (!selector.isConstant()) return BlockId::None;
    for (size_t at = 1; at < targets.size(); ++at)
        if (function.isConstant(terminator.operands[at], selector.min)) return targets[at];
    return targets[0];
}

int sizeWithoutTest(const Policy& policy, const Function& function, BlockId block) {
    const ValueId terminator = function.terminator(block);
    const ValueId tested = function[terminator].operands[0];

    int size = 0;
    for (const ValueId id : function[block].code) {
        const bool isTest = id == terminator || (id == tested && has(function[id].op, Compares));
        if (!isTest && function[id].op != Op::Phi) size += policy.sizeOf(function, function[id]);
    }
    return size;
}

}  // namespace poly8::opt
