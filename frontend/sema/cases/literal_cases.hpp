// `case literal(float value) -> TYPE` lets numbers stand for a distinct type or a struct: `fixed.q8 speed = 0.25`. The
// case runs at compile time, so what the program holds is a constant of the type.
#pragma once

#include "frontend/sema/context.hpp"

namespace poly8::sema {

class Checker;

// A number, a calculation on numbers, a `const` without a type, or an if-expression of those.
bool countsAsLiteral(const Expression& value);

bool takesLiterals(Checker& checker, const Type& type);

// For a literal, and a type that takes literals. If the case fails an assertion the first reports that, and the second
// says so in silence.
const Expression* applyLiteralCase(Checker& checker, const Expression* literal, const Type* type);
bool passesLiteralCase(Checker& checker, const Expression* literal, const Type* type);

// Whether the checker is at such a case's header or in its body, where floats need no import.
bool inLiteralCase(const Context& context);

}  // namespace poly8::sema
