// Completes the interrupt handlers' guards with the frame cells that their code uses, and has the guards' routines
// written. ir/guard.hpp says what a guard is.
#pragma once

#include "backends/mos6502/context.hpp"
#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

// `code` is by function.
void finishGuards(Context& context, const std::vector<Lines>& code);

}  // namespace poly8::mos6502
