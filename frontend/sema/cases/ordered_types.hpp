// `min`, `max`, `clamp` and `abs` for the types that lowering has no instruction for: floats, and the distinct types
// and structs that have the cases.
#pragma once

#include "frontend/program/tree.hpp"

namespace poly8::sema {

class Checker;

// `function` is Min, Max or Clamp. The operands are converted to `type`.
const Expression* chooseByOrder(Checker& checker, Builtin function, const Type* type, Expressions operands, Span span);

const Expression* absoluteByCases(Checker& checker, const Expression* operand, Span span);

// `left > right` for a type with a case of `<`, on copies of the operands.
const Expression* compareCopies(Checker& checker, const Expression* left, const Expression* right, Span span);

}  // namespace poly8::sema
