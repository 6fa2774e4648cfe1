// Converts between the IR's comparisons and Conditions. Implication treats a relation as the set of outcomes (smaller,
// same, larger) for which it holds.
#include "backends/analysis/function/condition.hpp"

namespace poly8::analysis {

using enum Relation;

Relation asUnsigned(Relation relation) {
    switch (relation) {
        case Less: return Below;
        case LessOrEqual: return BelowOrEqual;
        case Greater: return Above;
        case GreaterOrEqual: return AboveOrEqual;
        default: return relation;
    }
}

Relation relationOf(Op comparison) {
    switch (comparison) {
        case Op::Eq: return Equal;
        case Op::ULt: return Below;
        case Op::ULe: return BelowOrEqual;
        case Op::SLt: return Less;
        case Op::SLe: return LessOrEqual;
        default: return NotEqual;
    }
}

std::optional<bool> implies(Relation known, Relation asked) {
    // The signed order says nothing of the unsigned one, nor the reverse: -1 < 0, but 255 > 0. Only whether the values
    // may be the same carries over.
    uint8_t possible = kRelations[index(known)].outcomes;
    const bool ordersDiffer = isOrder(known) && isOrder(asked) && isSigned(known) != isSigned(asked);
    if (ordersDiffer) possible |= RelationInfo::Smaller | RelationInfo::Larger;

    const uint8_t wanted = kRelations[index(asked)].outcomes;
    if ((possible & ~wanted) == 0) return true;
    if ((possible & wanted) == 0) return false;
    return std::nullopt;
}

std::optional<Condition> conditionOnEdge(const Function& function, BlockId from, BlockId to) {
    const Instruction& branch = function[function.terminator(from)];
    const std::vector<BlockId>& targets = function[from].successors;
    if (branch.op != Op::Branch || targets[0] == targets[1]) return std::nullopt;

    // A Branch takes its first edge if its operand is not zero. If that is a comparison, more is known.
    Condition condition{NotEqual, branch.operands[0]};
    const Instruction& test = function[branch.operands[0]];
    if (has(test.op, Compares)) condition = {relationOf(test.op), test.operands[0], test.operands[1]};

    if (targets[0] != to) condition.relation = negated(condition.relation);
    return condition;
}

Instruction comparisonFor(const Condition& condition) {
    const Op op = kRelations[index(condition.relation)].op;

    // a > b  ->  b < a, since the IR has no > or >=.
    const bool isLowerBound = isOrder(condition.relation) && !isUpperBound(condition.relation);
    if (isLowerBound) return {.op = op, .type = Type::I8, .operands = {condition.right, condition.left}};
    return {.op = op, .type = Type::I8, .operands = {condition.left, condition.right}};
}

}  // namespace poly8::analysis
