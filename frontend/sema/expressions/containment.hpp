// The operator `in`, which tests whether a value (the needle) lies in a range, a list, an array or a string.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// Gives the bool for `in`, also if `written` is a `not in`.
const Expression* checkContainment(Checker& checker, const ast::Expression& written);

}  // namespace poly8::sema
