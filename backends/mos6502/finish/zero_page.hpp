// Decides what lives in zero page: first what must, then pointers, and then whatever gains most for each byte.
#pragma once

#include "backends/mos6502/context.hpp"
#include "backends/mos6502/forms/machine_code.hpp"
#include "support/diagnostics.hpp"

namespace poly8::mos6502 {

// `code` is by function. Sets the symbols' zeroPageAddress, and reports an error if one that must be there finds no
// room. Accesses through a pointer that finds none are rewritten: see reroute_pointers.hpp.
void allocateZeroPage(Context& context, std::vector<Lines>& code, Diagnostics& diagnostics);

}  // namespace poly8::mos6502
