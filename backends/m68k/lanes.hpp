// What steps with real registers read and write, lane by lane, and which lanes are live.
#pragma once

#include "backends/m68k/routine.hpp"

namespace poly8::m68k {

struct Touch {
    Lanes reads = 0;
    Lanes writes = 0;
    bool writesMemory = false;
    bool isFixed = false;  // it has an effect beyond the lanes that it writes

    Lanes before(Lanes after) const { return (after & ~writes) | reads; }
};

Touch touchOf(const Routine& routine, const Step& step);
Lanes lanesUsedBy(const Place& place);  // all of each register in it

// By block: what is live at its end.
std::vector<Lanes> liveAtEnds(const Routine& routine);

// By step: what is live after it.
std::vector<Lanes> liveAfterSteps(const Routine& routine, const Block& block, Lanes atEnd);

RegisterSet clobbersOf(const Routine& routine);

}  // namespace poly8::m68k
