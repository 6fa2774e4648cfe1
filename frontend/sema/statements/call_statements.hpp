// A call as a statement: `f(x)`, or `void f(x)` if it has results to drop.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

void checkCallStatement(Checker& checker, const ast::CallStatement& written, Statements& code);

// Appends the statements that make a checked call, if it needs any.
void appendCall(Checker& checker, const Expression* call, Span span, Statements& code);

}  // namespace poly8::sema
