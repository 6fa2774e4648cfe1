// `%tiles "picture.png"`: an indexed PNG picture as the tiles of 8 by 8 pixels that the machine's video chip reads.
// The tiles are taken from left to right, and then from top to bottom.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "machine/machine.hpp"

namespace poly8::assets {

// `png` holds the file's bytes. A pixel's colour is its number in the picture's palette; the palette's own colours play
// no part. The result is empty, with an error at `where`, if the picture does not suit the machine.
std::vector<uint8_t> makeTiles(std::string_view png, const Machine& machine, Span where, Diagnostics& diagnostics);

}  // namespace poly8::assets
