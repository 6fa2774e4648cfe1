// The library's routines that run before and after a program.
//
// Start-up code is made at link time, long after lowering has dropped every sub that nothing reaches. So lowering asks
// here which subs that code is going to call, and keeps them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/machine.hpp"
#include "machine/settings.hpp"

namespace poly8::assembler {

// Dotted names, as assembly spells them. Those that the program has must be kept, as if assembly called them.
std::vector<std::string> startupNames(const Machine& machine, const Settings& settings);

// Whether the program leaves by resetting the machine, because it has used zero page that the system needs.
bool resetsAtExit(const Machine& machine, const Settings& settings);

// Whether the start-up code may lie under a BASIC ROM that the library switches on and off. The subs that do so cannot
// then be a part of it, and go to low memory. That code follows `main` if this has an address.
bool mayStartUnderBasic(const Machine& machine, const Settings& settings, std::optional<uint32_t> addressOfMain);

}  // namespace poly8::assembler
