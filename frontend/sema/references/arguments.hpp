// Gives a call's arguments to the callee's parameters. A value is converted. For a `ref`, and for an array that an
// address cannot describe, the call goes to a copy of the callee (copies.hpp), which takes the operands of the place.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

struct BoundCall {
    Sub* callee = nullptr;  // null after an error
    Expressions operands;   // one for each of its parameters, and of that type
};

// The arguments are checked, but not yet converted.
BoundCall bindArguments(Checker& checker, Sub& sub, const Expressions& arguments, Span call);

// The argument of a call that is declared to take a value, though the sub that it reaches may have a `const ref` there.
// That then gets a copy.
const Expression* asValue(Checker& checker, const Expression* argument);

}  // namespace poly8::sema
