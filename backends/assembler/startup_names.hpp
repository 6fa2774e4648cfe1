// Start-up code is assembly that the IR does not show, so lowering asks here what it refers to.
#pragma once

#include <string>
#include <vector>

#include "machine/machine.hpp"
#include "machine/settings.hpp"

namespace poly8::assembler {

// Dotted names, as assembly spells them. Those that the program has must be kept, as if assembly called them.
std::vector<std::string> startupNames(const Machine& machine, const Settings& settings);

// Whether the program leaves by resetting the machine, because it has used zero page that the system needs.
bool resetsAtExit(const Machine& machine, const Settings& settings);

}  // namespace poly8::assembler
