// For steps with real registers: the lanes (parts of registers, and flags) that each reads and writes, and liveness.
#pragma once

#include <vector>

#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

struct StepEffects {
    Lanes reads = 0;
    Lanes writes = 0;
    bool writesMemory = false;
    bool hasSideEffect = false;  // it must stay even if all that it writes is dead

    Lanes liveBefore(Lanes liveAfter) const { return (liveAfter & ~writes) | reads; }
    bool touches(Register real) const { return ((reads | writes) & lanesOf(real)) != 0; }
};

StepEffects effectsOf(const Routine& routine, const Step& step);

// By block: what is live at its end.
std::vector<Lanes> findLiveOut(const Routine& routine);

// By step: what is live after it.
std::vector<Lanes> liveAfterSteps(const Routine& routine, const Block& block, Lanes liveOut);

// The registers that the routine or its callees may change.
RegisterSet clobbersOf(const Routine& routine);

}  // namespace poly8::m68k
