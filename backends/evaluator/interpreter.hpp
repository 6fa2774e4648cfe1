// Runs the code of one evaluation, and reads its result.
#pragma once

#include <optional>

#include "backends/evaluator/sandbox.hpp"

namespace poly8::evaluator {

// Nothing if the code needs a new sandbox, of the extent Whole.
std::optional<sema::Outcome> interpret(Sandbox& sandbox, const sema::Evaluation& evaluation);

}  // namespace poly8::evaluator
