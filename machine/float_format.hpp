// How each machine stores a float: five bytes on a 6502, IEEE single on a 68000, and IEEE double on the VM.
// The bits are those of an integer of Machine::floatSize() bytes, in the machine's byte order.
#pragma once

#include "machine/machine.hpp"

namespace poly8 {

uint64_t floatBits(const Machine& machine, double value);
double floatValue(const Machine& machine, uint64_t bits);

}  // namespace poly8
