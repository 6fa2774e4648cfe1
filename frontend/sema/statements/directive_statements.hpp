// The directives that stand among a block's items or a sub's statements, and put something at that place in the image:
// `%asminclude`, `%asmbinary`, `%tiles`, `%jmptable`, `%align` and `%breakpoint`.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// Null if the directive leaves no statement, or after an error. One that belongs elsewhere is reported.
const Statement* checkDirective(Checker& checker, const ast::Directive& directive);

}  // namespace poly8::sema
