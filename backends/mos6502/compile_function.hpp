// Runs the passes that work on one function, from its IR to its finished instructions.
#pragma once

#include "backends/mos6502/context.hpp"
#include "backends/mos6502/forms/machine_code.hpp"
#include "support/pass_printer.hpp"

namespace poly8::mos6502 {

// The conventions of the function's callees must be in the context, and its own too if that is fixed. Completes the
// function's own convention there. In the result every operand has an address, but zero page is not yet given out.
Lines compileFunction(Context& context, ir::FunctionId id, PassPrinter printer);

}  // namespace poly8::mos6502
