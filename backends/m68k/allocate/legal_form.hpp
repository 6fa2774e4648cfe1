// Whether a step can be done with the real registers that were chosen for it. The allocator asks this both to price a
// choice and to carry it out, so the two always agree.
#pragma once

#include <optional>

#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

struct LegalForm {
    Step step;  // it may have been made wider
    Price price;
};

// Null if the 68000 cannot do the step. If its target is a register, `targetWidth` is how many bytes of that belong to
// the value in it.
std::optional<LegalForm> legalFormOf(Step step, uint32_t targetWidth);

}  // namespace poly8::m68k
