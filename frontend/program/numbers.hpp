// The ranges of integer types, and arithmetic on constants. An integer constant of any type is held in an int64_t,
// which has room for every sum of two, and for every product but the largest of two ulongs, whose low bits it keeps.
#pragma once

#include <cstdint>
#include <optional>

#include "frontend/program/operators.hpp"
#include "frontend/program/tree.hpp"

namespace poly8::sema {

// For an integer or pointer type.
int64_t lowestValue(const Type& type);
int64_t highestValue(const Type& type);
bool fits(int64_t value, const Type& type);

// The first of ubyte, byte, uword, word, long and ulong that has at least `size` bytes and holds both values, or long
// if none does. This order is the language's rule for literals: 100 is a ubyte, -100 a byte and 300 a uword.
const Type* smallestType(const Types& types, int64_t lowest, int64_t highest, uint32_t size = 1);

// The value of `left op right`, which the caller wraps into the result's type. It is exact, except that a left shift by
// 32 or more gives 0. A comparison gives 0 or 1. A divisor must not be zero.
int64_t calculate(Operator op, int64_t left, int64_t right);
double calculate(Operator op, double left, double right);

// The value of an integer expression that is known before the program is laid out: a constant, or a calculation on
// addresses that the program gives as numbers. With `&ubyte[8] sprites = $d000`, `&sprites[2] + 1` is $d003.
std::optional<int64_t> knownValue(const Expression& expression);

}  // namespace poly8::sema
