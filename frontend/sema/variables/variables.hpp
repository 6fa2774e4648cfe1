// Variables. All of them are static, so when an initial value is stored depends on the kind of variable:
//
//     ubyte[] table = [1, 2]     arrays and strings, anywhere: data in the image, never stored again
//     ubyte lives = 3            a block's scalar: data too, or else a statement that runs before `start`
//     ubyte count = f()          a sub's scalar: assigned each time that its declaration is reached
//     ubyte total                a sub's scalar with no value: cleared when the sub is entered
//     &ubyte border = $d020      memory-mapped: the value is its address
//
// A struct variable is initialized as a scalar is.
#pragma once

#include "frontend/program/symbols.hpp"
#include "frontend/sema/variables/variable_tags.hpp"

namespace poly8::sema {

class Checker;

// Gives the variable its tags, its type and its static contents or initializer.
void resolveVariable(Checker& checker, Variable& variable);

// Whether a `const` is written as an array, a string or a struct.
bool declaresData(Checker& checker, const Constant& constant);

// The value of such a `const`: a use of a new variable that `isConstant`, and has the declaration's contents.
const Expression* constantData(Checker& checker, Constant& constant);

// For a declaration among a sub's statements: resolves its names, and adds the assignments of their values.
void checkLocalDeclaration(Checker& checker, const ast::Variables& declaration, Statements& code);

}  // namespace poly8::sema
