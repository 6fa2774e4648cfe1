// Keeps float values, arguments and results whole in variables, instead of splitting them into bytes.
#pragma once

#include "backends/analysis/program/call_graph.hpp"
#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/context.hpp"

namespace poly8::mos6502::prepare {

// It changes signatures and adds functions and variables. False if the program has no floats.
bool keepFloatsInMemory(Context context, const CallGraph& graph);

}  // namespace poly8::mos6502::prepare
