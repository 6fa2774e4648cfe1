// Finds the variable that an address points into, where the expression shows it. The refusals of offsets and of counts
// that go beyond a variable both start from this.
//
//     &row + 5                row, at offset 5
//     &words[i]               words, at an offset that is not exact
//     buffer + 2              with `pointer buffer = memory("b", 64, 0)`: that memory block, at offset 2
#pragma once

#include <cstdint>
#include <optional>

#include "frontend/program/symbols.hpp"

namespace poly8::lower {

struct AddressTarget {
    const sema::Variable* variable = nullptr;
    int64_t offset = 0;
    bool isExact = true;     // no run-time value is added to the offset
    bool namesHalf = false;  // `&<` or `&>` has said which bytes of a split array are meant
};

// Whether a variable that only ever holds one address stands for that address, as `buffer` does above.
enum class Pointers : uint8_t { Opaque, Followed };

// Both are null if the expression does not show a variable.
std::optional<AddressTarget> targetOfPlace(const sema::Expression& place, Pointers pointers);
std::optional<AddressTarget> targetOfAddress(const sema::Expression& address, Pointers pointers);

// Whether the variable has a known size and unknown neighbours, so that going beyond it must be a mistake. A program
// knows the neighbours of a variable whose place it has fixed.
bool hasUnknownNeighbours(const sema::Variable& variable);

}  // namespace poly8::lower
