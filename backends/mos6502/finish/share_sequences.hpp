// Outlining: makes a subroutine of each run of instructions that stands in several places, where the bytes that this
// saves are worth the time of the jsr and the rts.
#pragma once

#include "backends/mos6502/context.hpp"
#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

// `code` is by function, with zero page given out. Gives the subroutines, which Line::sequence numbers.
std::vector<Lines> shareSequences(const Context& context, std::vector<Lines>& code);

// For listings.
inline std::string sequenceName(uint32_t number) { return "shared_" + std::to_string(number + 1); }

}  // namespace poly8::mos6502
