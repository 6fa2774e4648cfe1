// How each machine stores a float: five bytes on a 6502, IEEE single on a 68000, and IEEE double on the VM.
// The bits are those of an integer of Machine::floatSize() bytes, in the machine's byte order.
#pragma once

#include "machine/machine.hpp"

namespace poly8 {

// Prog8 cuts a five-byte constant short, so a program that is to print the same digits must have the same constants.
enum class FloatRounding : uint8_t { Nearest, TowardsZero };

uint64_t floatBits(const Machine& machine, double value, FloatRounding rounding = FloatRounding::Nearest);
double floatValue(const Machine& machine, uint64_t bits);

}  // namespace poly8
