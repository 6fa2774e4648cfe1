// The values of numbers, strings and characters.
#pragma once

#include "frontend/syntax/ast.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

// Each fills `literal` from the token at `token`, or reports why it cannot and leaves an Error expression.
void readInteger(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics);
void readFloat(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics);
void readQuoted(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8::syntax
