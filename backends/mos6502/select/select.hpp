// Chooses a routine's instructions and registers together. With three registers that each have their own instructions,
// neither choice can be made well without the other.
#pragma once

#include "backends/mos6502/forms/liveness.hpp"
#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

struct Selection {
    std::vector<SelectedBlock> blocks;    // by BlockId, and then those that were made for edges
    Registers parameters = kNoRegisters;  // those of Routine::parameters that arrive in registers
};

enum class Effort : bool {
    Quick,
    Thorough,  // the search is wider, and goes over loops twice
};

// The routine must be out of SSA form.
Selection select(const Routine& routine, const FlowGraph& flow, const Liveness& liveness, Effort effort);

}  // namespace poly8::mos6502
