// The stages between the IR and the selector, in the order in which they run. Each is in the file of its comment.
#pragma once

#include "backends/mos6502/context.hpp"

namespace poly8::mos6502 {

// The conventions of the function's callees must be known, and its own if that is fixed.
Routine split(Context& context, ir::FunctionId function);  // split*.cpp

void clean(Routine& routine);                                                      // clean.cpp
void removeDeadCode(Routine& routine);                                             // clean.cpp
void recompute(Routine& routine);                                                  // recompute.cpp
void schedule(Routine& routine);                                                   // schedule.cpp
void leaveSsa(Routine& routine);                                                   // leave_ssa.cpp
void coalesce(const Context& context, ir::FunctionId function, Routine& routine);  // coalesce.cpp
void fuseInPlace(Routine& routine);                                                // in_place.cpp

}  // namespace poly8::mos6502
