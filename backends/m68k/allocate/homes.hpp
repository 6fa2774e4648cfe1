// What it costs to keep each virtual register in a data register, in an address register, or in neither.
#pragma once

#include <array>
#include <vector>

#include "backends/m68k/allocate/interference.hpp"

namespace poly8::m68k {

enum Home : uint8_t { Data, Address, Elsewhere };

struct Preference {
    std::array<double, 3> costs{};                    // by Home
    std::array<bool, 3> fits{true, true, true};       // no step needs another register then
    std::vector<std::pair<Register, double>> copies;  // what sharing a register with each of these saves

    double inRegister() const { return std::min(costs[Data], costs[Address]); }
};

// `origins` gives, for a register that has one, the constant or the memory that can stand for it.
std::vector<Preference> findPreferences(const Routine& routine, const Interference& graph,
                                        const std::vector<Place>& origins);

// The constants that registers hold from their only definition on.
std::vector<Place> findConstants(const Routine& routine);

// The step with real registers in its plainest form, or null if the 68000 cannot do it. `targetWidth` is that of the
// virtual register which its target was.
std::optional<Step> settle(const Step& step, uint32_t targetWidth);

// An Indirect place whose base holds the constant.
Place atConstant(const Place& place, const Place& constant);

// The part of a register's stand-in that a step of this size means. Memory holds `width` bytes of it.
Place partOf(Place origin, uint32_t width, Size size);

}  // namespace poly8::m68k
