// Finds the variable that an address points into, where the expression shows it.
#pragma once

#include <cstdint>
#include <optional>

#include "frontend/program/symbols.hpp"

namespace poly8::lower {

struct Target {
    const sema::Variable* variable = nullptr;
    int64_t offset = 0;
    bool isExact = true;     // no run-time value is added to the offset
    bool namesHalf = false;  // `&<` or `&>` has said which bytes of a split array are meant
};

// With `throughVariables`, a variable that only ever holds one address stands for that address.
std::optional<Target> startOf(const sema::Expression& place, bool throughVariables = false);
std::optional<Target> targetOf(const sema::Expression& address, bool throughVariables = false);

// False for a variable whose neighbours the program knows, since it has fixed its place.
bool standsAlone(const sema::Variable& variable);

}  // namespace poly8::lower
