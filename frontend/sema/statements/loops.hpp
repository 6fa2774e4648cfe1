// `for`, over a range (`for i in 1 to n step 2`), an array or a string (`for x in table`), or a linked list.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

void checkFor(Checker& checker, const ast::For& written, Statements& code);

// The type of a variable that this loop declares: the one that is written, as in `for uword i in ...`, or else that of
// the values that the loop runs over.
const Type* loopVariableType(Checker& checker, const ast::For& written);

}  // namespace poly8::sema
