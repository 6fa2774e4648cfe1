// Chooses a routine's instructions and registers together.
#pragma once

#include "backends/mos6502/liveness.hpp"
#include "backends/mos6502/machine_code.hpp"

namespace poly8::mos6502 {

struct Selection {
    std::vector<SelectedBlock> blocks;    // by BlockId, and then those made for edges; unreachable ones have no exit
    Registers parameters = kNoRegisters;  // those of Routine::parameters that arrive in registers
};

// A thorough search is wider, and goes over loops twice.
Selection select(const Routine& routine, const Flow& flow, const Liveness& liveness, bool thorough);

}  // namespace poly8::mos6502
