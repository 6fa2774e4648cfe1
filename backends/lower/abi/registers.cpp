// The names and the choice of registers here are Prog8's, and existing assembly relies on them.
#include "backends/lower/abi/registers.hpp"

#include <algorithm>

namespace poly8::lower {

using ir::Location;

Location locationNamed(std::string_view name) {
    struct Register {
        std::string_view name;
        Location location;
    };
    static constexpr Register kRegisters[] = {
        {"A", Location::A},         {"X", Location::X},         {"Y", Location::Y},      {"AX", Location::AX},
        {"AY", Location::AY},       {"XY", Location::XY},       {"Pc", Location::Carry}, {"Pz", Location::Zero},
        {"Pn", Location::Negative}, {"Pv", Location::Overflow}, {"D0", Location::D0},    {"D1", Location::D1},
        {"D2", Location::D2},       {"D3", Location::D3},       {"D4", Location::D4},    {"D5", Location::D5},
        {"D6", Location::D6},       {"D7", Location::D7},       {"A0", Location::A0},    {"A1", Location::A1},
        {"A2", Location::A2},       {"A3", Location::A3},       {"A4", Location::A4},    {"A5", Location::A5},
        {"A6", Location::A6},
    };

    if (name.empty()) return Location::Any;  // the usual case: a plain sub's parameters and results name none
    const auto* found = std::ranges::find(kRegisters, name, &Register::name);
    return found == std::end(kRegisters) ? Location::Any : found->location;
}

std::vector<Location> argumentRegisters(const std::vector<ir::Slot>& parameters) {
    if (parameters.size() == 1 && fitsRegisters(parameters[0].type)) return {firstRegister(parameters[0].type)};
    if (parameters.size() == 2 && parameters[0].type == ir::Type::I8 && parameters[1].type == ir::Type::I8)
        return {Location::A, Location::Y};
    return {};
}

}  // namespace poly8::lower
