// The files and reports that are made from an assembled program. Nothing here touches the file system.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/assembler/instruction_set.hpp"

namespace poly8::assembler {

struct OutputFile {
    std::string suffix;  // follows the program's name: ".prg", ".nes.0.nl"
    std::string content;
};

// The program in the format that its settings ask for.
OutputFile imageFile(const Assembled& assembled);

// Symbols for the machine's debuggers: ".vice-mon-list", or those of FCEUX and Mesen for a NES ROM.
std::vector<OutputFile> labelFiles(const Assembled& assembled);

struct TextOptions {
    bool ca65 = false;  // a 6502 program is printed for 64tass otherwise, and a 68000 one always for GNU as
    bool sourceLines = true;
    std::string name;  // of the files, without a suffix, for the command that assembles them
};

// ".asm", from which another assembler makes the same image, and the linker's ".cfg" or ".ld" if it needs one.
std::vector<OutputFile> assemblyFiles(const Assembled& assembled, const Sources& sources, const TextOptions& options);

// ".list": source lines, addresses, bytes and cycles.
OutputFile listingFile(const Assembled& assembled, const Sources& sources);

// A few lines on where the program lies and how full each memory is.
std::string usageReport(const Assembled& assembled);

// One line for each variable: its address, size and name.
std::string variableReport(const Assembled& assembled);

// For each piece of data that start-up copies from a ROM to RAM, a line that says what may write to it.
std::string copyReport(const Assembled& assembled, const Sources& sources);

// The instruction at an address, with its source position and, through `chunk->owner`, its sub.
class AddressMap {
public:
    explicit AddressMap(const Assembled& assembled);
    const Line* find(uint32_t address) const;  // null if no line covers the address

private:
    std::vector<const Line*> lines;  // by address
};

}  // namespace poly8::assembler
