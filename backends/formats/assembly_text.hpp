// An assembled program as source text for another assembler, which makes the very same image from it.
#pragma once

#include <string>
#include <vector>

#include "backends/formats/output_file.hpp"

namespace poly8::formats {

struct TextOptions {
    bool ca65 = false;        // a 6502 program is printed for 64tass otherwise, and a 68000 one always for GNU as
    bool sourceLines = true;  // each line of Prog8 is quoted in a comment above its code
    std::string name;         // of the files, without a suffix, for the command that assembles them
};

// ".asm", and the linker's ".cfg" or ".ld" if the assembler needs one.
std::vector<OutputFile> assemblyFiles(const Assembled& assembled, const Sources& sources, const TextOptions& options);

}  // namespace poly8::formats
