// The VM's picture as a file, for `poly8 run --screenshot`.
#pragma once

#include <string>

#include "support/run.hpp"

namespace poly8::driver {

// The screen must have pixels.
std::string encodePng(const Screen& screen);

}  // namespace poly8::driver
