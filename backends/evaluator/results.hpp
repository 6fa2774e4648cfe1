// Reads the value that an evaluation has left in its target.
#pragma once

#include <vector>

#include "backends/evaluator/sandbox.hpp"

namespace poly8::evaluator {

// Stops if some part of it would mean nothing once the evaluation is over.
std::vector<sema::Scalar> readResult(Sandbox& sandbox, const sema::Variable& target);

}  // namespace poly8::evaluator
