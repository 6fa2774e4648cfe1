// Decides where a program has Prog8's sixteen virtual registers, cx16.r0 to r15. The checker gives the library the
// answer as the constant P8_REGISTERS. Deciding reserves nothing: the bytes are taken from the zero page only if the
// program turns out to name a register, for lowering then records the address in Machine::virtualRegisters.
#pragma once

#include <cstdint>

#include "machine/settings.hpp"

namespace poly8 {

// The address of cx16.r0: the machine's own, unless the program's zero page mode makes room there. `settings` must
// have the program's directives applied.
uint32_t placeVirtualRegisters(const Machine& machine, const Settings& settings, bool usesFloats);

}  // namespace poly8
