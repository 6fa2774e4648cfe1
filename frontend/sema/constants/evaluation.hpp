// Constants that take running code: `const uword AREA = square(20)`, and the literals of a type with a case of
// `literal`. The evaluator runs the code; these functions decide when, and turn its answer into a constant or an error.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Runs an expression that is made only of constants, constant data, literals and calls, and gives an Integer, a Real, a
// Compound or the static address of constant data. Poisoned, with an error, if running it fails. Any other expression
// comes back as it is, and the place that needs a constant then refuses it.
const Expression* evaluateIfKnown(Checker& checker, const Expression* value);

// Checks an operand that a constant condition leaves unused, as in `if n == 0 then 0 else inverse(n)`, without running
// its calls. In a comprehension it is there for the other items, so its errors are dropped, and it then gives null.
const Expression* checkUnusedOperand(Checker& checker, const ast::Expression& written, const Type* wanted);

// Checks what a `str` starts as. A call gives the text that its result points to.
const Expression* evaluateText(Checker& checker, const ast::Expression& written);

// The value of `type` that its case of `literal` makes of a number. If the case fails an assertion, the number does not
// fit: that is an error at `literal`, but in a trial it gives null and no error.
const Expression* evaluateLiteralCase(Checker& checker, Sub& literalCase, double value, const Type* type, Span literal,
                                      bool isTrial);

}  // namespace poly8::sema
