#include "backends/analysis/function/condition.hpp"

#include <array>

namespace poly8::analysis {
namespace {

enum Outcome : uint8_t { Smaller = 1, Same = 2, Larger = 4 };

struct RelationInfo {
    Relation mirror;
    uint8_t outcomes;
    Op op;
    bool exchanges;  // the operation takes the operands the other way round
};

using enum Relation;
constexpr std::array<RelationInfo, 10> kRelations{{
    {Equal, Same, Op::Eq, false},
    {NotEqual, Smaller | Larger, Op::Ne, false},
    {Above, Smaller, Op::ULt, false},
    {BelowOrEqual, Same | Larger, Op::ULe, true},
    {AboveOrEqual, Smaller | Same, Op::ULe, false},
    {Below, Larger, Op::ULt, true},
    {Greater, Smaller, Op::SLt, false},
    {LessOrEqual, Same | Larger, Op::SLe, true},
    {GreaterOrEqual, Smaller | Same, Op::SLe, false},
    {Less, Larger, Op::SLt, true},
}};

}  // namespace

Relation mirrored(Relation relation) { return kRelations[index(relation)].mirror; }

bool isStrict(Relation relation) { return (kRelations[index(relation)].outcomes & Same) == 0; }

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
    uint8_t possible = kRelations[index(known)].outcomes;
    if (isOrder(known) && isOrder(asked) && isSigned(known) != isSigned(asked)) possible |= Smaller | Larger;
    const uint8_t wanted = kRelations[index(asked)].outcomes;
    if ((possible & ~wanted) == 0) return true;
    if ((possible & wanted) == 0) return false;
    return std::nullopt;
}

std::optional<Condition> conditionOnEdge(const Function& function, BlockId from, BlockId to) {
    const Instruction& branch = function[function.terminator(from)];
    const std::vector<BlockId>& targets = function[from].successors;
    if (branch.op != Op::Branch || targets[0] == targets[1]) return std::nullopt;
    const Instruction& test = function[branch.operands[0]];
    Condition condition{NotEqual, branch.operands[0]};
    if (has(test.op, Compares)) condition = {relationOf(test.op), test.operands[0], test.operands[1]};
    if (targets[0] != to) condition.relation = negated(condition.relation);
    return condition;
}

Instruction comparisonFor(const Condition& condition) {
    const RelationInfo& info = kRelations[index(condition.relation)];
    if (info.exchanges) return {.op = info.op, .type = Type::I8, .operands = {condition.right, condition.left}};
    return {.op = info.op, .type = Type::I8, .operands = {condition.left, condition.right}};
}

}  // namespace poly8::analysis
