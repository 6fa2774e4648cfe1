// The checker's side of sub parameters:
//
//     sub count(T[] values, sub(T) -> bool wanted) -> uword generic(T) { ... wanted(value) ... }
//
// The argument of `count(lives, is_odd)` is a name and never a value. It chooses the specialization, which has no
// parameter `wanted`. There that name has become a Type expression, which no rule takes for a value or a place.
#pragma once

#include <optional>

#include "frontend/sema/generics.hpp"

namespace poly8::sema {

class Checker;

// Whether the expression is what the name of a sub parameter has become.
bool isSubParameter(const ast::Expression& written);

// The sub must be resolved.
SubShape shapeOf(const Sub& sub);

// Nothing after an error.
std::optional<SubArgument> checkSubArgument(Checker& checker, const ast::Expression& written);

}  // namespace poly8::sema
