// Sets of parts of real registers, and of flags.
//
// A byte or word instruction leaves the rest of a data register alone, so liveness is tracked for three parts of each
// register, called lanes: bits 0-7, bits 8-15 and bits 16-31. Register r has bits 3r to 3r+2 of a Lanes, and three
// groups of flags follow the 16 registers.
#pragma once

#include "backends/m68k/form/place.hpp"

namespace poly8::m68k {

using Lanes = uint64_t;
constexpr uint32_t kLanesPerRegister = 3;

// Z and N are apart from C and V, because arithmetic sets the first two as a test of its result would, but not the
// other two.
constexpr Lanes kZeroAndSign = Lanes{1} << 48;
constexpr Lanes kCarryAndOverflow = Lanes{1} << 49;
constexpr Lanes kExtend = Lanes{1} << 50;
constexpr Lanes kFlags = kZeroAndSign | kCarryAndOverflow | kExtend;

// The lanes that an operation of this size reaches.
constexpr Lanes lanesOf(Register real, Size size = Size::Long) {
    Lanes ofD0 = 0b111;
    if (size == Size::Byte) ofD0 = 0b001;
    if (size == Size::Word) ofD0 = 0b011;
    return ofD0 << kLanesPerRegister * real;
}

constexpr Lanes lanesOfSet(RegisterSet set) {
    Lanes lanes = 0;
    for (Register number = 0; number < kFirstVirtual; ++number)
        if ((set & setOf(number)) != 0) lanes |= lanesOf(number);
    return lanes;
}

// The registers of which any lane is in the set.
constexpr RegisterSet registersIn(Lanes lanes) {
    RegisterSet set = 0;
    for (Register number = 0; number < kFirstVirtual; ++number)
        if ((lanes & lanesOf(number)) != 0) set |= setOf(number);
    return set;
}

// All of each register in the place. They must be real.
inline Lanes lanesUsedBy(const Place& place) {
    const Lanes ofBase = place.base == kNoRegister ? 0 : lanesOf(place.base);
    const Lanes ofIndex = place.index == kNoRegister ? 0 : lanesOf(place.index);
    return ofBase | ofIndex;
}

}  // namespace poly8::m68k
