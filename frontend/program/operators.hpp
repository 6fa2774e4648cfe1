// One table of the language's operators: how each is spelled, and to which family it belongs. The rules of typing are
// stated for families, through the predicates below.
#pragma once

#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string_view>

#include "frontend/syntax/ast.hpp"

namespace poly8::sema {

using ast::Operator;

enum class OperatorFamily : uint8_t {
    Assignment,
    Additive,
    Multiplicative,
    Shift,
    Bitwise,
    Ordering,
    Equality,
    Containment,
    Logical,
    Prefix,
    AddressOf,
};

struct OperatorRow {
    Operator op;
    std::string_view spelling;
    OperatorFamily family;
};

inline constexpr OperatorRow kOperatorRows[] = {
    {Operator::None, "=", OperatorFamily::Assignment},
    {Operator::Add, "+", OperatorFamily::Additive},
    {Operator::Subtract, "-", OperatorFamily::Additive},
    {Operator::Multiply, "*", OperatorFamily::Multiplicative},
    {Operator::Divide, "/", OperatorFamily::Multiplicative},
    {Operator::Remainder, "%", OperatorFamily::Multiplicative},
    {Operator::ShiftLeft, "<<", OperatorFamily::Shift},
    {Operator::ShiftRight, ">>", OperatorFamily::Shift},
    {Operator::BitAnd, "&", OperatorFamily::Bitwise},
    {Operator::BitXor, "^", OperatorFamily::Bitwise},
    {Operator::BitOr, "|", OperatorFamily::Bitwise},
    {Operator::Less, "<", OperatorFamily::Ordering},
    {Operator::Greater, ">", OperatorFamily::Ordering},
    {Operator::LessEqual, "<=", OperatorFamily::Ordering},
    {Operator::GreaterEqual, ">=", OperatorFamily::Ordering},
    {Operator::Equal, "==", OperatorFamily::Equality},
    {Operator::NotEqual, "!=", OperatorFamily::Equality},
    {Operator::In, "in", OperatorFamily::Containment},
    {Operator::NotIn, "not in", OperatorFamily::Containment},
    {Operator::And, "and", OperatorFamily::Logical},
    {Operator::Or, "or", OperatorFamily::Logical},
    {Operator::Xor, "xor", OperatorFamily::Logical},
    {Operator::Plus, "+", OperatorFamily::Prefix},
    {Operator::Negate, "-", OperatorFamily::Prefix},
    {Operator::Invert, "~", OperatorFamily::Prefix},
    {Operator::Not, "not", OperatorFamily::Prefix},
    {Operator::Address, "&", OperatorFamily::AddressOf},
    {Operator::TypedAddress, "&&", OperatorFamily::AddressOf},
    {Operator::LsbAddress, "&<", OperatorFamily::AddressOf},
    {Operator::MsbAddress, "&>", OperatorFamily::AddressOf},
};

static_assert(
    [] {
        for (size_t i = 0; i < std::size(kOperatorRows); i++)
            if (static_cast<size_t>(kOperatorRows[i].op) != i) return false;
        return true;
    }(),
    "the table is indexed by operator");

constexpr std::string_view spelling(Operator op) { return kOperatorRows[static_cast<size_t>(op)].spelling; }
constexpr OperatorFamily familyOf(Operator op) { return kOperatorRows[static_cast<size_t>(op)].family; }

constexpr bool isAdditive(Operator op) { return familyOf(op) == OperatorFamily::Additive; }
constexpr bool isArithmetic(Operator op) { return isAdditive(op) || familyOf(op) == OperatorFamily::Multiplicative; }
constexpr bool isDivision(Operator op) { return op == Operator::Divide || op == Operator::Remainder; }
constexpr bool isShift(Operator op) { return familyOf(op) == OperatorFamily::Shift; }
constexpr bool isBitwise(Operator op) { return familyOf(op) == OperatorFamily::Bitwise; }
constexpr bool isEquality(Operator op) { return familyOf(op) == OperatorFamily::Equality; }
constexpr bool isComparison(Operator op) { return isEquality(op) || familyOf(op) == OperatorFamily::Ordering; }
constexpr bool isLogical(Operator op) { return familyOf(op) == OperatorFamily::Logical; }
constexpr bool isAddressOperator(Operator op) { return familyOf(op) == OperatorFamily::AddressOf; }

// The binary operators that a program can define for a distinct type or a struct, as in
// `case +(hour a, hour b) -> hour`. The case for `<` serves `>`, `<=` and `>=` too, and that for `==` serves `!=`.
constexpr bool canHaveCase(Operator op) {
    return isArithmetic(op) || isShift(op) || isBitwise(op) || op == Operator::Less || op == Operator::Equal;
}

}  // namespace poly8::sema
