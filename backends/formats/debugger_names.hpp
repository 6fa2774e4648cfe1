// Respells symbols' names for emulators' debuggers. VICE and Mesen drop a label that has a character which they do not
// expect, and keep only the last of two with one name.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace poly8::formats {

// Each name with only ASCII letters, digits, `_` and the given punctuation, and no two the same. A letter beyond ASCII
// becomes its code point, as in `z_u00e4hler`, and a name that is taken gets a number.
std::vector<std::string> debuggerNames(const std::vector<std::string>& names, std::string_view punctuation);

}  // namespace poly8::formats
