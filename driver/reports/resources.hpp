// The files under driver/resources, which are built into the binary: the review page's template, style and script, and
// the starter project. cmake/embed.cmake generates the definition of `resources`.
#pragma once

#include <map>
#include <string>

#include "stdlib/embedded.hpp"

namespace poly8::driver {

std::span<const EmbeddedFile> resources();

// The file must exist.
std::string_view resource(std::string_view path);

// Puts each value in the place of {{KEY}}. Values are not searched for keys, so a user's `%asm {{` stays text.
std::string filledIn(std::string_view pattern, const std::map<std::string_view, std::string>& values);

}  // namespace poly8::driver
