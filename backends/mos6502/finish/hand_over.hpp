// Gives the finished code to the assembler.
#pragma once

#include "backends/mos6502/context.hpp"

namespace poly8::mos6502 {

// `code` is by function, and `sequences` by Line::sequence.
assembler::Program handOver(const Context& context, const std::vector<Lines>& code,
                            const std::vector<Lines>& sequences);

}  // namespace poly8::mos6502
