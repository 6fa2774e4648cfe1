// Makes a subroutine of each run of instructions that stands in several places, where the bytes are worth the jsr.
#pragma once

#include "backends/mos6502/context.hpp"

namespace poly8::mos6502 {

// `code` is by function, with zero page given out. Gives the subroutines, which Line::sequence numbers.
std::vector<Lines> shareSequences(const Context& context, std::vector<Lines>& code);

}  // namespace poly8::mos6502
