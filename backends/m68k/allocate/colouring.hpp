// One round of graph colouring: chooses a real register (a colour) for each virtual one that gains by having one.
#pragma once

#include "backends/m68k/allocate/class_costs.hpp"

namespace poly8::m68k {

// What a virtual register may be given. A class is legal for it if every step can use it there directly.
enum class Constraint : uint8_t {
    None,         // whatever is cheapest, even if some steps then need a temporary register
    LegalClass,   // a register of a legal class, or none
    Unspillable,  // a register of a legal class, ahead of all others. This is for the temporaries of spill code
};

// By Register. A real register has itself, and one that is to be spilled has kNoRegister.
std::vector<Register> colour(const Routine& routine, const Interference& graph,
                             const std::vector<ClassCosts>& classCosts, const std::vector<Constraint>& constraints);

}  // namespace poly8::m68k
