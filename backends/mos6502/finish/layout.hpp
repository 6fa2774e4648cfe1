// Puts selected blocks in a row, and writes the branches, jumps and tables that join them.
#pragma once

#include "backends/mos6502/machine_code.hpp"

namespace poly8::mos6502 {

// The labels of the result are numbered from 0.
Lines layOut(const Routine& routine, const std::vector<SelectedBlock>& blocks);

}  // namespace poly8::mos6502
