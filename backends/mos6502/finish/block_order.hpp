// The order of a routine's blocks in memory.
#pragma once

#include "backends/mos6502/machine_code.hpp"

namespace poly8::mos6502 {

// A pinned routine keeps the order of its source.
std::vector<BlockId> orderBlocks(const Routine& routine, const std::vector<SelectedBlock>& blocks);

}  // namespace poly8::mos6502
