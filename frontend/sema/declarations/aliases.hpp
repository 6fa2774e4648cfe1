// `alias short = some.long.name` gives a second name to a symbol, to a builtin function, or to a chain of fields that
// starts at a variable: `alias x = player.position.x`.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// An alias of an alias gets the final target, so that a use never follows a chain. After an error it has no target.
void resolveAlias(Checker& checker, Alias& alias);

}  // namespace poly8::sema
