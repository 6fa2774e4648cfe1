// Reads the values of number, string and character tokens. Characters stay Unicode here, and floats are the host's
// doubles: the checker knows the target's encodings and the range of its floats.
#pragma once

#include "frontend/syntax/ast.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

// Each fills `literal` from the token at `token`, or reports why it cannot and leaves an Error expression.
void readInteger(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics);
void readFloat(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics);
void readQuoted(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics);

// A string that is for the host, as a file's name is. It is UTF-8, whatever the module's encoding is.
std::string hostText(const ast::Expression& literal);

}  // namespace poly8::syntax
