// The order of a routine's blocks in memory.
#pragma once

#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

// Leaves out the blocks that are gone. A pinned routine keeps the order of its source, because its assembly may fall
// from one block into the next.
std::vector<BlockId> orderBlocks(const Routine& routine, const std::vector<SelectedBlock>& blocks);

}  // namespace poly8::mos6502
