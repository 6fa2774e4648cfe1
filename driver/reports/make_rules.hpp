// The file that `--depfile` writes, which a Makefile includes in order to learn what an image was made from.
#pragma once

#include <string>
#include <vector>

namespace poly8::driver {

// For GNU Make: the image depends on each input, whatever characters their names have.
std::string makeRules(const std::string& image, const std::vector<std::string>& inputs);

}  // namespace poly8::driver
