// From a step to the 68000 instruction that does it, and to that instruction's price.
//
// No pass has a list of legal operands of its own. It builds the step that it would like, and asks here.
#pragma once

#include <optional>

#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

// The shortest instruction for a step with real registers, or null if the 68000 has none. Branches, jump tables and
// pasted assembly are not for this function: write_code.cpp makes those.
std::optional<assembler::Instruction> translate(const Step& step);

// For any step with real registers. Null if the 68000 cannot do it. Symbols are taken to have short addresses.
std::optional<Price> priceOf(const Step& step);

// Replaces each virtual register by a real one of the class that suits its position, so that the step can be priced
// before allocation. d0 and a0 are not used, which leaves them for the caller to try in a position.
Step withSampleRegisters(Step step);

}  // namespace poly8::m68k
