// The passes on a Routine between the splitter and the selector, in the order in which they run. Each is in the file of
// its name, which opens with its method.
#pragma once

#include "backends/mos6502/forms/routine.hpp"

namespace poly8::mos6502 {

struct Context;

// In SSA form.
void simplify(Routine& routine);
void rematerialize(Routine& routine);
void schedule(Routine& routine);

void leaveSsa(Routine& routine);

// Out of SSA form.
void coalesce(const Context& context, ir::FunctionId function, Routine& routine);
void fuseInPlace(Routine& routine);

// Steps that those passes run. Only the first also works out of SSA form.
void simplifyBlocks(Routine& routine);
void removeDeadCode(Routine& routine);
void branchOnFlags(Routine& routine);

}  // namespace poly8::mos6502
