// Recognizes an address that is a linear function of a loop's counter, and so moves by a constant on each trip.
#pragma once

#include <map>

#include "backends/m68k/prepare/loop_view.hpp"

namespace poly8::m68k {

// In instructions. An address that is computed through more stays as it is. This bounds the walks over expressions,
// which do not remember shared parts.
constexpr int kDeepestExpression = 6;

// By value: what it is multiplied by, after zero extension to 32 bits.
using Factors = std::map<ir::ValueId, int64_t>;

// The access's symbol + offset + the sum of each value times its factor. For `words[i + 1]`, the factor of i is 2, and
// the offset is 2.
struct LinearAddress {
    analysis::Induction counter;
    Factors factors;  // of the counter's phi, and of values from outside the loop
    int64_t offset = 0;
    int operations = 0;  // how many instructions in the loop compute it
};

// For a load or a store in the loop. Null unless exactly one counter plays a part, and no part of the sum can wrap.
std::optional<LinearAddress> linearAddressOf(const LoopView& view, const ir::Instruction& access);

}  // namespace poly8::m68k
