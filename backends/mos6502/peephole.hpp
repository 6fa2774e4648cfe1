// Small gains that show only once a routine's instructions stand in a row and their operands have addresses.
#pragma once

#include "backends/mos6502/machine_code.hpp"

namespace poly8::mos6502 {

void polish(const Routine& routine, Lines& lines);

}  // namespace poly8::mos6502
