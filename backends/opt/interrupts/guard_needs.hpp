// Finds how late a guard may begin. A raster handler cannot wait for one that only a rare path needs.
#pragma once

#include "backends/opt/interrupts/threads.hpp"

namespace poly8::opt {

// The last instruction of the gate that runs at most once, and before all that disturbs what the guard saves.
// The gate must have no assembly, and no temporaries that the guard saves.
ValueId latestStart(const Routes& routes, const Threads::Tree& tree, const Guard& guard, FunctionId gate);

}  // namespace poly8::opt
