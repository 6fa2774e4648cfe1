// The files from which emulators' debuggers learn a program's names.
#pragma once

#include <vector>

#include "backends/formats/output_file.hpp"

namespace poly8::formats {

// Those of the machine's LabelFormat: ".vice-mon-list", or ".mlb" and ".nl" files for a NES. There may be none.
std::vector<OutputFile> labelFiles(const Assembled& assembled);

}  // namespace poly8::formats
