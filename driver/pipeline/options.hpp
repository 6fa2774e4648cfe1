// What the command line asks for.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/settings.hpp"

namespace poly8::driver {

// Exit statuses, besides a program's own and kFaultStatus.
constexpr int kSuccess = 0;
constexpr int kFailure = 1;
constexpr int kWrongCommandLine = 2;
constexpr int kInternalError = 3;

enum class Command : uint8_t {
    Build,
    Check,
    Run,
    Test,
    Profile,
    New,
    SearchLibrary,
    DumpLibrary,
    FloatToBytes,
    BytesToFloat,
};

// All that decides what a program compiles to.
struct CompileOptions {
    std::string target = "virtual";  // a built-in machine's name, or a .properties file
    std::vector<std::string> sourceFolders;
    Settings settings;  // only its part from the command line
    std::optional<OutputType> format;
    std::vector<std::string> definitions;  // NAME=VALUE, for inline assembly
    std::string breakInstruction;
    bool tests = false;   // the roots are the subs named test_*, not main.start
    bool hosted = false;  // poly8 itself will run it, and report a failed check
    bool wholeLibrary = false;
};

struct ReportOptions {
    bool json = false;
    bool plain = false;  // no colour, even on a terminal
    bool quiet = false;  // errors only
};

enum class Emit : uint8_t { Files, Ast, Ir, Symbols };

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
    std::optional<size_t> emulator;  // which of the machine's emulators to start

    // Running.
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
