// %tiles: an indexed PNG picture as tiles of 8 by 8 pixels, from left to right and then from top to bottom.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "machine/machine.hpp"

namespace poly8::assets {

// A pixel's colour is its number in the picture's palette. Empty, with an error at `where`, if the picture does not
// fit.
std::vector<uint8_t> makeTiles(std::string_view png, const Machine& machine, Span where, Diagnostics& diagnostics);

}  // namespace poly8::assets
