// Aligns the arrays that are read most, so that their indexed loads do not cross pages.
#pragma once

#include <vector>

#include "backends/mos6502/prepare/names.hpp"

namespace poly8::mos6502::prepare {

// `calls` is from callFrequencies().
void alignArrays(Module& module, const std::vector<double>& calls);

}  // namespace poly8::mos6502::prepare
