// The type in which an operation on numbers is calculated. It depends on the operands alone, whatever receives the
// result: with `ubyte n = 200`, `uword w = n * 2` is 144. Between run-time values, the narrower operand is widened, and
// at equal width the signed type wins:
//
//              ubyte   byte    uword   word    ulong   long
//     ubyte    ubyte   byte    uword   word    ulong   long
//     byte             byte    none    word    none    long
//     uword                    uword   word    ulong   long
//     word                             word    none    long
//     ulong                                    ulong   long
//
// A constant takes the other operand's type if it fits. Between two constants the calculation is exact up to 32 bits.
#pragma once

#include <cstdint>

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// For numbers, of which at most one should be an integer constant. Null if they have no common type.
const Type* commonType(const Types& types, const Expression* left, const Expression* right);

// The same for any number of operands, as those of `clamp`.
const Type* commonType(const Types& types, Expressions operands);

// The smallest type that holds both integer constants and has at least `size` bytes. Null if there is none.
const Type* typeForConstants(const Types& types, const Expression& one, const Expression& other, uint32_t size);

// The unsigned type of an integer's width. But only a ulong leads to a ulong, so for a long it is long.
const Type* unsignedForm(const Types& types, const Type* integer);

// Whether an integer constant is a value of the type. `$ffffffff` is the long -1, and a value of ulong too.
bool constantFits(const Expression& constant, const Type& type);

// Beside a ulong, a literal that is a long only for its size or its spelling is a ulong. Any other operand stays.
const Expression* besideUlong(Checker& checker, const Expression* operand, const Type& other);

// Whether it is a mask with no type that needs more than `size` bytes only for its sign. With `const TOP = 128`, `~TOP`
// is the word -129, $ff7f. All its bits above the low byte are ones, so it may also be used as the byte $7f.
bool narrowsAsMask(const Expression& value, uint32_t size);

// How loosely the result of an operation on two constants is tied to its type.
Literal combinedLiteral(const Expression& one, const Expression& other);

// The constant for `exact`, the result of an operation on two integer constants. For a prefix operator, both are its
// operand.
Expression* foldedInteger(Checker& checker, int64_t exact, const Expression& one, const Expression& other, Span span);

// The same for a binary operator, which it applies.
Expression* foldedOperation(Checker& checker, Operator op, const Expression& left, const Expression& right, Span span);

}  // namespace poly8::sema
