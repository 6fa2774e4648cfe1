// Which passes a program goes through on a given machine.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "backends/opt/optimize.hpp"
#include "machine/machine.hpp"

namespace poly8::driver {

// The IR passes that the optimizer runs for the machine's CPU alone.
const opt::CpuPasses& cpuPassesFor(const Machine& machine);

// The passes of one part of the compiler, in the order in which they first run.
struct PassGroup {
    std::string_view title;
    std::span<const PassName> passes;
};

// Every name that CompileOptions::printedPass can have for the machine.
std::vector<PassGroup> passesFor(const Machine& machine);

}  // namespace poly8::driver
