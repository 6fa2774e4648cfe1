// Diagnostics for editors and other tools: `--diagnostics json`. docs/command-line.md has the fields.
#pragma once

#include <string>

#include "support/diagnostics.hpp"

namespace poly8::driver {

// One JSON object, and a line end.
std::string asJsonLine(const Diagnostic& diagnostic, const Sources& sources);

}  // namespace poly8::driver
