// Checks a list of statements in the checker's current context: a sub's body, or one nested in it.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// A written statement may give any number of checked ones: `a, b = 1, 2` gives two, and `struct` or `const` none.
Statements checkStatements(Checker& checker, const ast::Statements& written);

// The same where `break` and `continue` are allowed.
Statements checkLoopBody(Checker& checker, const ast::Statements& written);

}  // namespace poly8::sema
