// `[n * n for n in 1 to 3]` stands for the list `[n * n, n * n, n * n]`, in whose items `n` is the constant 1, 2 and 3.
// So whatever takes a list takes a comprehension, and checks each item against the type that it wants.
#pragma once

#include <string_view>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// The list that a comprehension stands for, and any other expression as it is. Null after an error. Cheap when
// repeated.
const ast::Expression* expandComprehension(Checker& checker, const ast::Expression& written);

// The constant that a name stands for in an item of such a list. Null for any other name.
Symbol* findBoundName(Checker& checker, std::string_view name);

}  // namespace poly8::sema
