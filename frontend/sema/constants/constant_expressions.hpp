// The places where the language needs a value at compile time. There are two degrees:
//
// - A constant integer is a number that the checker knows, such as an array's length.
// - A static value is known once the program is laid out, as `&table + 2` is. It can be data in the image.
//
// A `role` names the place for a message: "an array's length must be ...". A function that returns an optional gives
// nothing after an error.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// The largest long. As the upper bound of a range it excludes nothing, and a message leaves it out.
constexpr int64_t kNoUpperBound = INT32_MAX;

// The most elements that a range or an array literal may have. Each is made in memory, and no array is as long. Past it
// there is an error.
constexpr int64_t kLongestLiteral = 65536;

// In bytes, for `%align` and `memory()`: a whole 16-bit address space. A larger one is an error.
constexpr int64_t kLargestAlignment = 0x10000;

std::optional<int64_t> constantInteger(Checker& checker, const ast::Expression& written, std::string_view role);

// Both bounds are included.
std::optional<int64_t> constantInRange(Checker& checker, const ast::Expression& written, std::string_view role,
                                       int64_t lowest, int64_t highest);

// The highest address that a program can write as a positive number.
int64_t highestWrittenAddress(const Checker& checker);

// The step of a range: the one that is written, or else 1 or -1.
std::optional<int64_t> constantStep(Checker& checker, const ast::Expression& range);

// The values of `1 to 9 step 4`: 1, 5 and 9.
std::optional<std::vector<int64_t>> constantRange(Checker& checker, const ast::Expression& range);

// A constant range must not be empty, as `5 to 1` would be. False after an error.
bool requireDirection(Checker& checker, int64_t first, int64_t last, int64_t step, Span span);

// The value itself, or the number that it comes to. Poisoned, with an error, if it is not static.
const Expression* staticValue(Checker& checker, const Expression* value);

// Checks the address of a memory-mapped variable or an extsub.
const Expression* staticAddress(Checker& checker, const ast::Expression& written);

}  // namespace poly8::sema
