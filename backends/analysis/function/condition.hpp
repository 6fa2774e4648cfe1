// Comparisons as relations that can be negated and mirrored, which the IR's six operations cannot.
#pragma once

#include <optional>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

// Each is beside its negation. Below and Above are unsigned, Less and Greater signed.
enum class Relation : uint8_t {
    Equal,
    NotEqual,
    Below,
    AboveOrEqual,
    BelowOrEqual,
    Above,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
};

constexpr Relation negated(Relation relation) { return static_cast<Relation>(index(relation) ^ 1); }
constexpr bool isSigned(Relation relation) { return relation >= Relation::Less; }
constexpr bool isOrder(Relation relation) { return relation >= Relation::Below; }
constexpr bool isUpperBound(Relation relation) { return isOrder(relation) && index(relation) % 2 == 0; }
Relation mirrored(Relation relation);  // with the operands exchanged
bool isStrict(Relation relation);
Relation relationOf(Op comparison);

// If `known` holds between two values, whether `asked` does.
std::optional<bool> implies(Relation known, Relation asked);

struct Condition {
    Relation relation = Relation::NotEqual;
    ValueId left = ValueId::None;
    ValueId right = ValueId::None;  // None stands for zero

    Condition mirror() const { return {mirrored(relation), right, left}; }
};

// What holds when a Branch at the end of `from` goes to `to`.
std::optional<Condition> conditionOnEdge(const Function& function, BlockId from, BlockId to);

// An instruction, in no block yet, that tests the condition. `right` must be a value.
Instruction comparisonFor(const Condition& condition);

}  // namespace poly8::analysis
