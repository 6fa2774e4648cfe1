// A spilled register is replaced by its spill place. That is memory in the routine's frame, or, if the register only
// ever holds one constant, that constant (rematerialization).
#pragma once

#include <vector>

#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

// By Register: the Immediate that its only definition loads. Of the kind None for all others.
std::vector<Place> findConstants(const Routine& routine);

// The part of a spill place that a step of this size means. Memory holds `width` bytes of the register.
Place partOf(Place spillPlace, uint32_t width, Size size);

// 4(base)  ->  table+4, where the base holds the constant #table.
Place atConstantBase(const Place& access, const Place& constant);

}  // namespace poly8::m68k
