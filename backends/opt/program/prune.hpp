// Removes the functions and variables that the program's roots do not reach. Symbols are only marked as removed, so all
// ids stay valid.
#pragma once

#include "backends/opt/names.hpp"

namespace poly8::opt {

bool pruneSymbols(Module& module);

}  // namespace poly8::opt
