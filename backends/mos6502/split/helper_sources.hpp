// The assembly of each helper, and how it is called.
#pragma once

#include <optional>
#include <string>

#include "backends/mos6502/split/helpers.hpp"

namespace poly8::mos6502 {

struct HelperSource {
    std::string name;
    // One character for each byte: the register A, X or Y, or else a cell's number as a lowercase hexadecimal digit.
    std::string parameters;
    std::string results;
    std::string clobbers;
    uint32_t cellCount = 0;       // the text calls them t0, t1 and so on
    uint32_t squareCount = 0;     // the entries that it needs of the tables of quarter squares, `low` and `high`
    std::optional<Helper> inner;  // the helper that it calls as `inner`
    std::string text;
};

HelperSource sourceOf(Helper helper, bool forSpeed);

}  // namespace poly8::mos6502
