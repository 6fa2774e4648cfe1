// Small gains that show only once a routine's instructions stand in a row and their operands have addresses.
#pragma once

#include "backends/ir/module.hpp"
#include "backends/mos6502/machine_code.hpp"

namespace poly8::mos6502 {

// Assembly in the routine is taken to read and to change everything.
void polish(const ir::Module& module, const Routine& routine, Lines& lines);

}  // namespace poly8::mos6502
