// What the command line asks for, once it has been read. docs/command-line.md says what each option does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/pipeline/compile_options.hpp"
#include "driver/reports/report.hpp"

namespace poly8::driver {

enum class Command : uint8_t {
    Build,
    Check,
    Run,
    Test,
    Profile,
    New,

    // Only Prog8's command line has these.
    SearchLibrary,
    DumpLibrary,
    FloatToBytes,
    BytesToFloat,
};

// What a build gives. With any but Files, it prints that and writes nothing.
enum class Emit : uint8_t {
    Files,
    Symbols,      // the declarations, as parsed
    Ast,          // the checked and specialized program
    LoweredIr,    // the IR before the optimizer
    OptimizedIr,  // and after it
    AfterPass,    // the program after each run of CompileOptions::printedPass
    PassList,     // the names that that can have, with no program
};

struct Options {
    Command command = Command::Build;
    std::vector<std::string> paths;
    std::string argument;  // of a command that takes no program
    CompileOptions compile;
    ReportOptions report;
    bool verbose = false;

    // Building.
    Emit emit = Emit::Files;
    std::string outputFolder;
    std::string depfile;
    bool listing = false;
    bool ca65 = false;
    bool sourceLines = true;
    bool html = false;
    bool summary = true;
    bool listVariables = false;
    bool traceImports = false;
    bool watch = false;
    std::optional<size_t> emulator;  // which of the machine's emulators to try first

    // Running. A limit of 0 is none.
    std::string programFolder = ".";
    std::string screenshot;
    uint64_t frames = 0;
    uint64_t stepLimit = 0;
    bool cycles = false;

    // Testing.
    std::string filter;
    std::string junit;
    std::string coverage;
};

}  // namespace poly8::driver
