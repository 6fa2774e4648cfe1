// Makes the assembler's program of the finished code, with the module's data and the start-up code.
#pragma once

#include "backends/mos6502/context.hpp"
#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

// `code` is by function, and `sequences` by Line::sequence.
assembler::Program buildProgram(const Context& context, const std::vector<Lines>& code,
                                const std::vector<Lines>& sequences);

}  // namespace poly8::mos6502
