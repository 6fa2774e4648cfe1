// What a build tells the user about the program's memory.
#pragma once

#include <string>

#include "backends/formats/output_file.hpp"

namespace poly8::formats {

// A line for each memory, with how full it is and where the program lies in it.
std::string usageReport(const Assembled& assembled);

// A line for each variable: its address, size and name.
std::string variableReport(const Assembled& assembled);

// For each piece of data that start-up code copies from a ROM to RAM, a line that says what may write to it.
std::string copyReport(const Assembled& assembled, const Sources& sources);

}  // namespace poly8::formats
