// Variables. All of them are static, so when an initial value is stored depends on the kind of variable:
//
//     ubyte[] table = [1, 2]     arrays and strings, anywhere: data in the image, never stored again
//     ubyte lives = 3            a block's scalar: data too, or else a statement that runs before `start`
//     ubyte count = f()          a sub's scalar: assigned each time that its declaration is reached
//     ubyte total                a sub's scalar with no value: cleared when the sub is entered
//     &ubyte border = $d020      memory-mapped: the value is its address
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Gives the variable its tags, its type and its static contents or initializer.
void resolveVariable(Checker& checker, Variable& variable);

// For a declaration among a sub's statements: resolves its names, and adds the assignments of the scalars' values.
void checkLocalDeclaration(Checker& checker, const ast::Variables& declaration, Statements& code);

// Applies `@zp`, `@requirezp` or `@nozp`, which a parameter may have too. False for any other tag.
bool applyZeroPageTag(Checker& checker, Variable& variable, const ast::Identifier& tag);

}  // namespace poly8::sema
