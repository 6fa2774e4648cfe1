// Refuses an access through an address where the source shows that it does not get what it asks for.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// `access` is an Indirect, such as `@(&row + 5)` or `peekw(name + 2)`. Those in the library are left alone.
void refuseBadOffset(Lowering& lowering, const sema::Expression& access);

}  // namespace poly8::lower
