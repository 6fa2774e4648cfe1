// Unroll-and-jam: one trip of a loop does the work of several that lie far apart in memory, so that they share one byte
// index and one test.
#pragma once

#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/budget.hpp"
#include "backends/opt/context.hpp"

namespace poly8::mos6502::prepare {

// `callCount` is how often the function is estimated to run.
bool jamLoops(const Context& context, Function& function, Budget& budget, double callCount);

}  // namespace poly8::mos6502::prepare
