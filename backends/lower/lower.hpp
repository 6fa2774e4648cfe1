// Lowering turns the checked program into IR. It starts from the roots (main.start or the tests, the start-up routines,
// and the blocks that must be output) and lowers only what they reach. The library is checked as it is reached, so a
// compile pays for no library code that it does not use. lower.cpp lists the steps.
#pragma once

#include <string>
#include <vector>

#include "backends/ir/module.hpp"
#include "frontend/program/program.hpp"
#include "support/diagnostics.hpp"

namespace poly8::lower {

// An extsub whose bank is chosen at run time by a sub, its selector. The selector's argument is the position of this
// entry in Lowered::bankedCalls.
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
