// What the pure integer operations compute, for whoever folds them.
#pragma once

#include <optional>

#include "backends/ir/function.hpp"

namespace poly8::ir {

// Operands and result are zero-extended bits; `operand` is the first operand's type. Null for other operations,
// and where the result is not specified.
std::optional<uint64_t> evaluate(Op op, Type result, Type operand, uint64_t left, uint64_t right = 0);

}  // namespace poly8::ir
