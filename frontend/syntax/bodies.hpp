// The lists of statements that stand directly inside a statement.
#pragma once

#include "frontend/syntax/ast.hpp"

namespace poly8::ast {

// Of an `if`, a loop and their kin, and both arms of a `%if`. They are in the statement's own scope, so the body of a
// sub or a block is not one of them.
std::vector<Statements*> bodiesOf(Statement& statement);

}  // namespace poly8::ast
