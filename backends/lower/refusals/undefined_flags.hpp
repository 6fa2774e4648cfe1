// Refuses a branch on a status flag that may run when no statement has defined the flag.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// It must be called before resolveFlags, while the reads are still placeholders.
void refuseUndefinedFlags(Lowering& lowering);

}  // namespace poly8::lower
