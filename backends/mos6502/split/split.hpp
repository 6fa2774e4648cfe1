// The first pass: turns one IR function into a Routine of byte operations in SSA form.
#pragma once

#include "backends/mos6502/context.hpp"

namespace poly8::mos6502 {

// The conventions of the function's callees must be known, and its own if that is fixed. The result still has unused
// bytes, copies and unreachable blocks, which simplify() removes.
Routine split(Context& context, ir::FunctionId function);

}  // namespace poly8::mos6502
