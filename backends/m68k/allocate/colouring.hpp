// Chooses a real register for as many virtual ones as pay for it.
#pragma once

#include "backends/m68k/allocate/homes.hpp"

namespace poly8::m68k {

enum class Need : uint8_t {
    Any,       // the cheapest home, even if some steps must then go through another register
    Fitting,   // a register that suits all its steps, or none
    Register,  // one that suits all its steps, before all others
};

// By Register; kNoRegister for those that get none.
std::vector<Register> colour(const Routine& routine, const Interference& graph,
                             const std::vector<Preference>& preferences, const std::vector<Need>& needs);

}  // namespace poly8::m68k
