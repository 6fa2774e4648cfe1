// The last step of moveRomFloats(): chooses the code for each transfer of a float.
#pragma once

#include "backends/mos6502/floats/rom_float_model.hpp"

namespace poly8::mos6502::prepare {

// It takes the function as spillRomFloats() leaves it. Afterwards nothing names an accumulator.
void selectRomFloatMoves(FloatModel& rom, Function& function);

}  // namespace poly8::mos6502::prepare
