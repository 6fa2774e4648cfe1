// Runs a Mega Drive image on the 68000 simulator. This is no model of the console: its chips are plain memory, and the
// only interrupts are the InterruptPlan's. That is enough for a program that computes and prints.
#pragma once

#include "driver/pipeline/execution.hpp"

namespace poly8::batch {

// What `txt` sends to the VDP's debug register goes to the console. The run ends at the `stop` in `sys.exit`.
driver::Execution runOnMegaDrive(const assembler::Assembled& assembled, const RunOptions& options, Console& console);

}  // namespace poly8::batch
