// Puts selected blocks in a row, and writes the branches, jumps and tables that join them.
#pragma once

#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

// A block's label has the block's number, and further labels follow. Branches may be too long here: the assembler makes
// such a one the opposite branch over a jmp.
Lines layOut(const Routine& routine, const std::vector<SelectedBlock>& blocks);

}  // namespace poly8::mos6502
