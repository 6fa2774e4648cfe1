// A list as the fields of a struct. It gives all of them, or none: `[]` leaves them zero.
//
//     Vec v = [x, y + 1]                  a value, whose items may be calculated at run time
//     ^^Enemy boss = ["grum", 400]        the address of an instance, which is data in the image
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// Only a list in brackets, written out or as a comprehension, can give a struct's fields. A range, a sum or a
// repetition cannot.
inline bool isPlainList(const ast::Expression& written) {
    return written.kind == ast::ExpressionKind::Array || written.kind == ast::ExpressionKind::Comprehension;
}

// A Compound of the struct `type`.
const Expression* checkStructValue(Checker& checker, const ast::Expression& literal, const Type* type);

// `^^Enemy : ["grum", 400]`, or just the list where a `^^Enemy` is expected. Each one in the source is an instance of
// its own, and its items must be static. `pointerType` points to the struct.
const Expression* checkStructLiteral(Checker& checker, const ast::Expression& literal, const Type* pointerType);

}  // namespace poly8::sema
