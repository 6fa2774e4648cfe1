// What it costs to keep each virtual register in a data register, to keep it in an address register, and to spill it.
//
// Selection gives registers no class, because many values can live in either: a counter that is only added to, or a
// value that is only stored, leaves a data register free by taking an address register.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "backends/m68k/allocate/interference.hpp"

namespace poly8::m68k {

enum StorageClass : uint8_t { InData, InAddress, Spilled };

constexpr StorageClass classOf(Register real) { return isDataRegister(real) ? InData : InAddress; }

// A copy to or from another register, which vanishes if both get the same real one.
struct CopyHint {
    Register partner;
    double saving;
};

struct ClassCosts {
    // By StorageClass.
    std::array<double, 3> costs{};                  // of all the steps that mention it
    std::array<bool, 3> isLegal{true, true, true};  // no step needs a temporary register to reach it there

    std::vector<CopyHint> hints;

    double inBestRegister() const { return std::min(costs[InData], costs[InAddress]); }
};

// By Register. `spillPlaces` has those that are known (spill_places.hpp); other registers would be spilled to memory.
std::vector<ClassCosts> findClassCosts(const Routine& routine, const Interference& graph,
                                       const std::vector<Place>& spillPlaces);

}  // namespace poly8::m68k
