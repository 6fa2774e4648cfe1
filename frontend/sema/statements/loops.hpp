// `for`, over a range (`for i in 1 to n step 2`), an array or a string (`for x in table`), or a linked list.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

enum class Direction : uint8_t { Forward, Backward };

void checkFor(Checker& checker, const ast::For& written, Statements& code);

// The loop that gives each value to this variable.
void checkLoopOfValues(Checker& checker, const ast::For& written, const Expression* variable, Statements& code);

// What stands after `in`, if that is no range. A list takes the type `item` for its elements, unless that is null.
const Expression* checkItems(Checker& checker, const ast::For& written, const Type* item);

// `for x in table step -1` runs backwards.
Direction checkDirection(Checker& checker, const ast::For& written);

// The type of a variable that this loop declares: the one that is written, as in `for uword i in ...`, or else that of
// the values that the loop runs over.
const Type* loopVariableType(Checker& checker, const ast::For& written);

}  // namespace poly8::sema
