// The state of the register allocator, and the two ways in which it rewrites a routine between rounds of colouring.
// allocate.cpp runs the rounds.
#pragma once

#include <optional>

#include "backends/m68k/allocate/colouring.hpp"
#include "backends/m68k/allocate/legal_form.hpp"

namespace poly8::m68k {

struct Allocation {
    explicit Allocation(Routine& routine);

    Routine& routine;

    // These two are of the latest round, so they lack the registers that were added since.
    Interference graph;
    std::vector<Register> colours;  // by Register

    // By Register. These last through the rounds.
    std::vector<Place> spillPlaces;  // a constant, memory once it is spilled, or of the kind None
    std::vector<Constraint> constraints;
    std::vector<uint8_t> widths;        // in bytes: how much of it holds its value
    std::vector<uint32_t> splitDepths;  // the depth of the loop that it was split off for, or 0

    // The place is taken by value, because it may be an element of `spillPlaces`.
    Register addRegister(Constraint constraint, uint8_t width, Place spillPlace = {}, uint32_t splitDepth = 0);

    // It is virtual, and the latest round has decided on it.
    bool wasInRound(Register number) const { return isVirtual(number) && number < colours.size(); }
    bool isSpilled(Register number) const { return wasInRound(number) && colours[number] == kNoRegister; }

    // The operand that stands for `size` bytes of the register: itself, or its spill place if it is spilled.
    Place placeOf(Register number, Size size) const;

    // The step with real registers, if the 68000 can do it. It must mention no spilled register. Those that are newer
    // than the colouring are taken to get a class that suits.
    std::optional<LegalForm> withColours(Step step) const;
};

// Gives each spilled register a new one inside the loops that use it. (split.cpp)
void splitAroundLoops(Allocation& allocation);

// Replaces the spilled registers, and adds moves for each step that the colours make illegal. True if that needed new
// registers. (spill_code.cpp)
bool insertSpillCode(Allocation& allocation);

}  // namespace poly8::m68k
