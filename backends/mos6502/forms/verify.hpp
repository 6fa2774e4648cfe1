// Checks what routine.hpp, ops.inc and machine_code.hpp promise. Under `--verify` it runs after every pass.
//
// Each function throws InternalError at the first fault, naming the pass that ran last and showing the form.
#pragma once

#include <string_view>

#include "backends/ir/module.hpp"
#include "backends/mos6502/forms/machine_code.hpp"

namespace poly8::mos6502 {

enum class RoutineStage : uint8_t {
    Unscheduled,  // in SSA form, and only loads and stores name memory
    Scheduled,    // in SSA form, and loads may be folded into operands
    OutOfSsa,     // blocks have no parameters, and Variables may be assigned again
};

enum class LinesStage : uint8_t {
    LaidOut,      // operands may still be Variables
    HomesChosen,  // every operand is an address or a label
    Final,        // every pointer lies in zero page
};

void verify(const ir::Module& module, const Routine& routine, RoutineStage stage, std::string_view after);

void verify(const ir::Module& module, const Routine& routine, const std::vector<SelectedBlock>& blocks,
            std::string_view after);

// The routine is that which the lines came from. Once homes are chosen, any will do.
void verify(const ir::Module& module, const Routine& routine, const Lines& lines, LinesStage stage,
            std::string_view after);

// How many targets a block that ends in the terminator must have. A JumpTable may have any number but 0.
bool hasRightTargetCount(Code terminator, size_t count);

}  // namespace poly8::mos6502
