// Completes the interrupt handlers' guards with the frame cells that their code uses.
#pragma once

#include "backends/mos6502/context.hpp"

namespace poly8::mos6502 {

// `code` is by function.
void finishGuards(Context& context, const std::vector<Lines>& code);

}  // namespace poly8::mos6502
