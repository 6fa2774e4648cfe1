// What a caller chooses about one compilation. With the source files, it decides all that the program compiles to.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/settings.hpp"

namespace poly8::driver {

// The level as users know it, for messages and reports.
constexpr const char* optionFor(Optimization level) {
    switch (level) {
        case Optimization::None: return "-O0";
        case Optimization::Thrifty: return "-O1";
        case Optimization::Speed: return "-O2";
        case Optimization::Size: break;
    }
    return "-Os";
}

struct CompileOptions {
    std::string target = "virtual";          // a built-in machine's name, or a .properties file
    std::vector<std::string> sourceFolders;  // searched first for imports
    Settings settings;                       // only its first part; the machine and the directives give the rest
    std::optional<OutputType> format;        // another than the machine's own, which selects its cartridge

    // For the assembler.
    std::vector<std::string> definitions;  // NAME=VALUE, for `setting` and for inline assembly
    std::string breakInstruction;          // assembled at each %breakpoint

    bool tests = false;         // the roots are the subs named test_*, not main.start
    bool hosted = false;        // poly8 itself will run it and report a failed check, so the program need not
    bool wholeLibrary = false;  // library subs are checked even if the program does not reach them

    // The pass after which the program is printed into Compilation::passOutput. It changes no code.
    std::string printedPass;
};

}  // namespace poly8::driver
