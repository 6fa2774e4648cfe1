// The files that no output may replace. The usual accident is a `game.p8` that includes a hand-written `game.asm`,
// which is also the name of the assembly text that a build writes.
#pragma once

#include <string>
#include <vector>

#include "driver/pipeline/compilation.hpp"

namespace poly8::driver {

// The paths of the files that the compilation has read, and of those that code which it left out would have read. The
// latter need not exist.
std::vector<std::string> protectedFiles(const Compilation& compilation);

}  // namespace poly8::driver
