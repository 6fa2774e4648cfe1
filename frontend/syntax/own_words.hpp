// `ref` stays usable as the name of a type, and the program's own definition wins. Two forms can be read either way,
// and the parser, which knows no declarations, builds a reference for both:
//
//     for ref mark in marks           a loop variable of the type `ref`
//     ref mark  count = 0             a variable of that type, and an assignment
#pragma once

#include "frontend/syntax/ast.hpp"
#include "support/arena.hpp"

namespace poly8::syntax {

// Gives those forms their other reading wherever a type `ref` is visible.
void preferOwnWords(ast::Program& program, const Sources& sources, Arena& arena);

}  // namespace poly8::syntax
