// `slice(values, first, count)` and `slice(p, count)`: part of an array, which copies nothing. It has no variable to
// live in, so it stands only as the argument for an array parameter, or after `in`.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// Whether the call is of the language's `slice`, and not of something that the program has given that name.
bool isSliceCall(Checker& checker, const ast::Expression& written);

// Says that a slice may stand here, if the expression is one. Anywhere else checkSlice refuses it.
void allowSlice(Checker& checker, const ast::Expression& written);

const Expression* checkSlice(Checker& checker, const ast::Expression& written, const ast::Expressions& arguments);

// The library's `start_of(values)`: a `pointer` that says which of two slices of one array starts first. It is no real
// address where the array has none. Null if the call is of something else.
const Expression* checkStartOfSlice(Checker& checker, const ast::Expression& written);

// Whether checkSlice made this node, as opposed to a name of an array parameter.
bool isWrittenSlice(Checker& checker, const Expression* value);

const Expression* refuseSlice(Checker& checker, Span span);

// The number of elements of an array, an array parameter or a slice, as a uword. A slice's count is not evaluated once
// only, so it must be a variable or a constant.
const Expression* lengthOf(Checker& checker, const Expression* array);

}  // namespace poly8::sema
