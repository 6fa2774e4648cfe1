// Warnings about arithmetic that is valid, but seldom does what its author meant. In Prog8 a calculation has the type
// of its operands, whatever receives it, so a byte operation wraps at 8 bits even where a word is wanted.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// For a value that is about to be converted implicitly. With `ubyte n`, `uword w = n * 40` has wrapped by then. If the
// settings ask for it, every other implicit widening gets a warning too.
void warnIfWidenedLate(Checker& checker, const Expression* from, const Type* to);

// For `left op right` as the program wrote it, where the type of `left` alone decides the result. With `ubyte n`,
// `n << 8` is 0 and `n >= 0` is true.
void warnIfTypeDecidesResult(Checker& checker, Operator op, const Expression* left, const Expression* right, Span span);

}  // namespace poly8::sema
