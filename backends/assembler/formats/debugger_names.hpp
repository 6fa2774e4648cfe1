// Names that debuggers accept.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace poly8::assembler {

// Respells each name with only ASCII letters, digits, `_` and the given punctuation, and keeps them all apart. A letter
// beyond ASCII becomes its code point, as in `z_u00e4hler`, and a name that is taken gets a number.
std::vector<std::string> debuggerNames(const std::vector<std::string>& names, std::string_view punctuation);

}  // namespace poly8::assembler
