// From text to AST. After a syntax error the result lacks the faulty statements, and is good only for its imports.
#pragma once

#include "frontend/syntax/ast.hpp"
#include "support/arena.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

// A module's blocks and directives. In a library module, each sub gets an `unparsedBody` in place of a body.
ast::Statements parseModule(FileId file, const Sources& sources, Arena& arena, Diagnostics& diagnostics);

// The statements of an `unparsedBody`.
ast::Statements parseBody(Span body, const Sources& sources, Arena& arena, Diagnostics& diagnostics);

}  // namespace poly8::syntax
