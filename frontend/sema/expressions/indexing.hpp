// `base[index]`, where the base is an array, an array parameter or a pointer, and `grid[row][column]`.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

const Expression* checkIndex(Checker& checker, const ast::Expression& written);

// The same, but an element of constant data stays a place.
const Expression* checkElement(Checker& checker, const ast::Expression& written);

// `&base[index]`, with any of the address operators. `written` is the prefix expression.
const Expression* checkAddressOfElement(Checker& checker, const ast::Expression& written);

}  // namespace poly8::sema
