#include "backends/analysis/function/ordered_values.hpp"

#include <algorithm>
#include <utility>

namespace poly8::analysis {
namespace {

// The values that one proof may look at, which keeps the time of a query constant.
constexpr int kMostSteps = 12;

struct Proof {
    const Function& function;
    const Dominators& dominators;
    const Ranges& ranges;
    std::vector<std::pair<ValueId, ValueId>> assumed = {};  // phis with their bounds; one failure fails the whole proof
    int steps = 0;

    bool holds(ValueId value, ValueId bound, BlockId block) {
        if (value == bound) return true;
        if (++steps > kMostSteps) return false;
        if (ranges.decide({Relation::AboveOrEqual, value, bound}, block).value_or(false)) return true;

        const Instruction& source = function[value];
        switch (source.op) {
            case Op::Phi: return holdsOnEveryEdge(value, bound);
            case Op::ZExt: return holdsBeforeExtension(source, function[bound], block);
            case Op::Add: return neverWraps(source) && holds(source.operands[0], bound, block);
            default: return false;
        }
    }

    bool holdsBeforeExtension(const Instruction& value, const Instruction& bound, BlockId block) {
        const bool areAlike =
            bound.op == Op::ZExt && function[bound.operands[0]].type == function[value.operands[0]].type;
        return areAlike && holds(value.operands[0], bound.operands[0], block);
    }

    bool neverWraps(const Instruction& sum) const {
        const int64_t most = ranges.at(sum.operands[0], sum.block).max + ranges.at(sum.operands[1], sum.block).max;
        return std::cmp_less_equal(most, maskOf(sum.type));
    }

    // The bound must be made before the phi's block, or the edges would speak of an earlier trip's bound.
    bool holdsOnEveryEdge(ValueId phi, ValueId bound) {
        const Instruction& merge = function[phi];
        const BlockId home = function[bound].block;
        if (has(function[bound].op, Floating) || home == merge.block || !dominators.knows(home) ||
            !dominators.knows(merge.block) || !dominators.dominates(home, merge.block))
            return false;
        if (std::ranges::find(assumed, std::pair(phi, bound)) != assumed.end()) return true;

        assumed.emplace_back(phi, bound);
        for (size_t edge = 0; edge < merge.operands.size(); ++edge) {
            const BlockId from = function[merge.block].predecessors[edge];
            const ValueId incoming = merge.operands[edge];
            if (!isTested(incoming, bound, from, merge.block) && !holds(incoming, bound, from)) return false;
        }
        return true;
    }

    bool isTested(ValueId value, ValueId bound, BlockId from, BlockId to) const {
        std::optional<Condition> tested = conditionOnEdge(function, from, to);
        if (tested && tested->right == value) tested = tested->mirror();
        return tested && tested->left == value && tested->right == bound &&
               implies(tested->relation, Relation::AboveOrEqual).value_or(false);
    }
};

}  // namespace

bool isNeverBelow(const Function& function, const Dominators& dominators, const Ranges& ranges, ValueId value,
                  ValueId bound, BlockId block) {
    return Proof{function, dominators, ranges}.holds(value, bound, block);
}

}  // namespace poly8::analysis
