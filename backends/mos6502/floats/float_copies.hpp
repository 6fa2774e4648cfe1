// The last step of keepFloatsInMemory(): the copies of floats to and from the busiest variables become calls.
#pragma once

#include <vector>

#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/context.hpp"

namespace poly8::mos6502::prepare {

// It also removes the copies of a place to itself. `calls` is from callFrequencies().
void shareFloatCopies(const Context& context, const std::vector<double>& calls);

}  // namespace poly8::mos6502::prepare
