// A step of moveRomFloats(): sees to it that each float lies somewhere when it is needed.
#pragma once

#include "backends/mos6502/floats/rom_float_model.hpp"

namespace poly8::mos6502::prepare {

// Afterwards what goes to an accumulator, or is passed by its address, is a constant or has a Load of its own just
// before its user. So has whatever else can be copied from memory to memory. Only a Store uses a load of FAC1.
void spillRomFloats(const FloatModel& rom, FunctionId id);

}  // namespace poly8::mos6502::prepare
