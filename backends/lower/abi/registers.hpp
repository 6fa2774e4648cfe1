// The registers that Prog8 source can name, and those in which Prog8's own 6502 code passes values.
#pragma once

#include <string_view>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::lower {

// For the name in `@AY`, `@Pc` or `@D0`. Any for one that is no CPU register or flag, such as `R0` or `FAC1`.
ir::Location locationNamed(std::string_view name);

// `Pc`, `Pz`, `Pn` and `Pv`.
constexpr bool namesStatusFlag(std::string_view name) { return name.starts_with('P'); }

// Prog8 passes and returns a first byte in A, and a first word in A and Y. Nothing wider travels in the 6502's
// registers.
constexpr bool fitsRegisters(ir::Type type) { return type == ir::Type::I8 || type == ir::Type::I16; }
constexpr ir::Location firstRegister(ir::Type type) {
    return type == ir::Type::I8 ? ir::Location::A : ir::Location::AY;
}

// Whether `location` is the register `single`, or a pair of the 6502's that has it.
constexpr bool includes(ir::Location location, ir::Location single) {
    using enum ir::Location;
    switch (location) {
        case AX: return single == A || single == X;
        case AY: return single == A || single == Y;
        case XY: return single == X || single == Y;
        default: return location == single;
    }
}

// The registers of a sub that takes one byte or word, or two bytes. Empty for other parameters, which all go in memory.
std::vector<ir::Location> argumentRegisters(const std::vector<ir::Slot>& parameters);

}  // namespace poly8::lower
