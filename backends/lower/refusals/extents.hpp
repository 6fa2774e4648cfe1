// Refuses accesses whose constant offset or length lies outside the variable that they name. What lies beside a
// variable differs with the target and the optimization level, and may be code.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// `access` is an Indirect, such as `@(&row + 5)` or `peekw(name + 2)`.
void checkAccessExtent(Lowering& lowering, const sema::Expression& access);

}  // namespace poly8::lower
