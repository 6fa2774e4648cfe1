// Turns a checked program into IR. Only what the roots reach is lowered, and the library is checked as it is reached.
#pragma once

#include <string>
#include <vector>

#include "backends/ir/module.hpp"
#include "frontend/program/program.hpp"
#include "support/diagnostics.hpp"

namespace poly8::lower {

// An extsub whose bank a sub chooses. Its place in Lowered::bankedCalls is the number that the selector gets.
struct BankedCall {
    std::string name;
    uint32_t address = 0;
    std::string selector;
};

struct Lowered {
    ir::Module module;
    std::vector<BankedCall> bankedCalls;
};

enum class Roots : uint8_t {
    Start,  // Module::entry runs main.start
    Tests,  // Module::tests has an entry for each of the program's parameterless subs named test_*
};

// The result must not be used if errors were recorded.
Lowered lowerProgram(sema::Program& program, Sources& sources, const Machine& machine, const Settings& settings,
                     Diagnostics& diagnostics, Roots roots = Roots::Start);

}  // namespace poly8::lower
