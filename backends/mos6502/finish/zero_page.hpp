// Decides what lives in zero page: first what must, then pointers, and then whatever gains most for each byte.
#pragma once

#include "backends/mos6502/context.hpp"
#include "support/diagnostics.hpp"

namespace poly8::mos6502 {

// `code` is by function. Accesses through a pointer that finds no room are rewritten to go through a scratch word.
void allocateZeroPage(Context& context, std::vector<Lines>& code, Diagnostics& diagnostics);

}  // namespace poly8::mos6502
