// The way out for a pointer that has found no room in zero page, which is the only place where the 6502 can use one.
#pragma once

#include "backends/mos6502/context.hpp"
#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

// Rewrites each access through such a pointer to go through the machine's scratch pointer. That is correct but slow.
void reroutePointers(Context& context, const ir::Function& function, Lines& lines);

}  // namespace poly8::mos6502
