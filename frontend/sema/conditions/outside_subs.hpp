// The way in for the loader, which must settle a `%if` outside any sub before there is a program to check.
#pragma once

#include <optional>

#include "frontend/sema/check.hpp"

namespace poly8::sema {

// The condition has only literals, `target` and `setting` in it. Of `inputs.syntax`, only the definitions are read.
// Nothing after an error.
std::optional<bool> decideOutsideSubs(const ast::Expression& condition, const CheckInputs& inputs);

}  // namespace poly8::sema
