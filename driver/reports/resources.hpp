// The files under driver/resources, as they are built into the binary.
#pragma once

#include <map>
#include <string>

#include "stdlib/embedded.hpp"

namespace poly8::driver {

std::span<const EmbeddedFile> resources();

std::string_view resource(std::string_view path);

// Puts each value in the place of {{KEY}}. Values are not searched for keys.
std::string filledIn(std::string_view pattern, const std::map<std::string_view, std::string>& values);

}  // namespace poly8::driver
