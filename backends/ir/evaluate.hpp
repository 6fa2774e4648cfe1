// Constant folding of the IR's integer operations. The simplifier and the range analysis both use it, so they agree.
#pragma once

#include <optional>

#include "backends/ir/function.hpp"

namespace poly8::ir {

// `left`, `right` and the answer are bit patterns, zero-extended from their types. `operand` is the type of `left`.
// There is no answer unless isIntegerOperation(op), nor where ops.inc leaves the result open.
std::optional<uint64_t> evaluate(Op op, Type result, Type operand, uint64_t left, uint64_t right = 0);

}  // namespace poly8::ir
