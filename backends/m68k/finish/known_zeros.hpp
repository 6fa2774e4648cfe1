// Which lanes (bytes of real registers) are known to be zero. Selection clears a register before each byte that it
// widens, and where the upper bytes are still zero from the last time, reuse.cpp drops the clear.
#pragma once

#include <vector>

#include "backends/m68k/form/step_effects.hpp"

namespace poly8::m68k {

// The lanes that are zero after the step, given those that are before it.
Lanes zerosAfter(const Step& step, const StepEffects& effects, Lanes zerosBefore, Lanes liveAfter);

// By block: the lanes that are zero on every way into it. `liveAfter` is by block, and then by step.
std::vector<Lanes> findZerosIn(const Routine& routine, const std::vector<std::vector<Lanes>>& liveAfter);

}  // namespace poly8::m68k
