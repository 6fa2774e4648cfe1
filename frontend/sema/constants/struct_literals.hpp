// Struct literals: `^^Enemy : ["grum", 400]`, or just the list where a `^^Enemy` is expected. Each one in the source is
// a statically allocated instance, and its value is that instance's address. `[]` leaves all the fields zero.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// The literal's operands are the values of the fields, which must be static. `pointerType` points to the struct.
const Expression* checkStructLiteral(Checker& checker, const ast::Expression& literal, const Type* pointerType);

}  // namespace poly8::sema
