// Comparisons in a form that is easy to reason about. The IR has only six: ==, != and the signed and unsigned < and <=.
// The negation of `a < b` is `b <= a` there, with other operands. A Relation has all ten, so that a condition can be
// negated or mirrored while one value stays on the left.
#pragma once

#include <array>
#include <optional>

#include "backends/analysis/ir_names.hpp"

namespace poly8::analysis {

// Below and Above compare unsigned numbers, Less and Greater signed ones.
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

struct RelationInfo {
    // How the left operand may stand to the right one.
    enum Outcome : uint8_t { Smaller = 1, Same = 2, Larger = 4 };
    enum Order : uint8_t { Unordered, Unsigned, Signed };

    uint8_t outcomes;  // those for which the relation holds
    Order order;
    Relation negation;
    Relation mirror;
    Op op;  // tests it; or its mirror, if it has the form > or >=
};

// By index(Relation).
inline constexpr std::array<RelationInfo, 10> kRelations = [] {
    using enum Relation;
    using enum RelationInfo::Outcome;
    using enum RelationInfo::Order;
    // clang-format off
    return std::array<RelationInfo, 10>{{
        // outcomes        order      negation        mirror          op
        {Same,             Unordered, NotEqual,       Equal,          Op::Eq},   // Equal
        {Smaller | Larger, Unordered, Equal,          NotEqual,       Op::Ne},   // NotEqual
        {Smaller,          Unsigned,  AboveOrEqual,   Above,          Op::ULt},  // Below
        {Same | Larger,    Unsigned,  Below,          BelowOrEqual,   Op::ULe},  // AboveOrEqual
        {Smaller | Same,   Unsigned,  Above,          AboveOrEqual,   Op::ULe},  // BelowOrEqual
        {Larger,           Unsigned,  BelowOrEqual,   Below,          Op::ULt},  // Above
        {Smaller,          Signed,    GreaterOrEqual, Greater,        Op::SLt},  // Less
        {Same | Larger,    Signed,    Less,           LessOrEqual,    Op::SLe},  // GreaterOrEqual
        {Smaller | Same,   Signed,    Greater,        GreaterOrEqual, Op::SLe},  // LessOrEqual
        {Larger,           Signed,    LessOrEqual,    Less,           Op::SLt},  // Greater
    }};
    // clang-format on
}();

// a < b  ->  a >= b
constexpr Relation negated(Relation relation) { return kRelations[index(relation)].negation; }
// a < b  ->  b > a
constexpr Relation mirrored(Relation relation) { return kRelations[index(relation)].mirror; }

constexpr bool isSigned(Relation relation) { return kRelations[index(relation)].order == RelationInfo::Signed; }
// Any but Equal and NotEqual.
constexpr bool isOrder(Relation relation) { return kRelations[index(relation)].order != RelationInfo::Unordered; }
// It is false for equal operands: <, > or !=.
constexpr bool isStrict(Relation relation) { return (kRelations[index(relation)].outcomes & RelationInfo::Same) == 0; }
// The right operand limits the left one from above: < or <=.
constexpr bool isUpperBound(Relation relation) {
    return isOrder(relation) && (kRelations[index(relation)].outcomes & RelationInfo::Smaller) != 0;
}

Relation asUnsigned(Relation relation);  // Less -> Below, and so on. One that is not signed stays as it is
Relation relationOf(Op comparison);

// If `known` holds between two values: whether `asked` holds between them, or nothing if that does not follow.
std::optional<bool> implies(Relation known, Relation asked);

// left relation right
struct Condition {
    Relation relation = Relation::NotEqual;
    ValueId left = ValueId::None;
    ValueId right = ValueId::None;  // None stands for zero, so that an analysis need not add a constant to the function

    Condition mirror() const { return {mirrored(relation), right, left}; }
};

// What holds when control goes from `from` to its successor `to`. Nothing, unless a Branch chooses that edge.
std::optional<Condition> conditionOnEdge(const Function& function, BlockId from, BlockId to);

// An instruction, in no block yet, that tests the condition. `right` must not be None.
Instruction comparisonFor(const Condition& condition);

}  // namespace poly8::analysis
