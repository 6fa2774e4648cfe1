// Calls of library subs in constant expressions, as in `const ubyte PEAK = math.sin8u(64)`. The language allows those
// subs of `math`, `strings` and `floats` that only calculate.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// The constant that the call gives. The arguments must have been converted to the parameters' types. Null, with no
// error, if the call cannot be folded: the caller makes an ordinary call, which the place that needs a constant then
// refuses.
const Expression* foldLibraryCall(Checker& checker, Sub& sub, const Expressions& arguments, Span span);

}  // namespace poly8::sema
