// Refuses accesses whose constant offset or length lies outside the variable that they name. What lies beside a
// variable differs with the target and the optimization level, and may be code.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// `access` is an Indirect, such as `@(&row + 5)` or `peekw(name + 2)`.
void checkAccessExtent(Lowering& lowering, const sema::Expression& access);

// `strings.copy` and `strings.append` take no count, but the length of a literal is one.
void checkTextExtent(Lowering& lowering, const sema::Expression& call);

}  // namespace poly8::lower
