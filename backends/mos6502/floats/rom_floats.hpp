// With the BASIC ROM's floats, turns float values into addresses and into the calls that load and store FAC1 and FAC2.
#pragma once

#include "backends/analysis/program/call_graph.hpp"
#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/context.hpp"

namespace poly8::mos6502::prepare {

// It changes signatures and adds variables. Afterwards no slot is in FAC1 or FAC2. It must run at every level.
void moveRomFloats(Context context, const CallGraph& graph);

}  // namespace poly8::mos6502::prepare
