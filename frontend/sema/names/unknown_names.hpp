// The errors for a name that stands for nothing. Each tries to tell what was meant: a similar name, a missing import,
// or the present spelling of something that Prog8 has renamed.
#pragma once

#include "frontend/program/symbols.hpp"
#include "frontend/sema/syntax_queries.hpp"

namespace poly8::sema {

class Checker;

// For the first part of `path`.
void reportUnknownName(Checker& checker, PathView path);

// For a later part of a dotted name, which `scope` lacks.
void reportMissingMember(Checker& checker, const Scope& scope, const ast::Identifier& name);

// For a plain name where a type is written.
void reportUnknownType(Checker& checker, const ast::Identifier& name);

}  // namespace poly8::sema
