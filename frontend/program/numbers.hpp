// The ranges of integer types, and arithmetic on constants.
#pragma once

#include <cstdint>
#include <optional>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

bool fits(int64_t value, const Type& type);

// The first of ubyte, byte, uword, word and long that has at least `size` bytes and holds both values.
const Type* smallestType(const Types& types, int64_t lowest, int64_t highest, uint32_t size = 1);

bool isComparison(Operator op);
std::string_view spelling(Operator op);

// Exact, but for shifts far past 32 bits. A divisor is never zero. A comparison gives 0 or 1.
int64_t calculate(Operator op, int64_t left, int64_t right);
double calculate(Operator op, double left, double right);

// The value of a static expression that needs no layout: a constant, or one built on a memory-mapped address.
std::optional<int64_t> knownValue(const Expression& expression);

}  // namespace poly8::sema
