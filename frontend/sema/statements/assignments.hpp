// Assignments of every form, and `return`, which assigns to a sub's results. The functions append to `code`.
//
//     a = e            one Assignment
//     a += e           one Assignment, whose value uses Previous
//     a, b = 1, 2      one Assignment after the other, so `a, b = b, a` does not swap
//     a, void = f()    an Unpack, which gives each target one result
//     a = b = e        an Unpack, which gives every target the one value
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

void checkAssignment(Checker& checker, const ast::Assignment& written, Statements& code);

// For checked targets, of which a null one is `void`. The values are one for each target, or one call with a result for
// each, or one other value that all get, as in the declaration `ubyte a, b = 0`.
void assignEach(Checker& checker, const Expressions& targets, const ast::Expressions& values, Span span,
                Statements& code);

// Converts a checked value to the target's type.
const Statement* makeAssignment(Checker& checker, const Expression* target, const Expression* value, Span span);

void checkReturn(Checker& checker, const ast::Return& written, Statements& code);

}  // namespace poly8::sema
