// A sub's variables are static, so a handler that calls a sub overwrites those of an interrupted call of it. The ones
// that each call sets up anew become Scratch, for the handler's guard to save. The others hold state, and are shared.
#pragma once

#include <map>

#include "backends/opt/interrupts/threads.hpp"

namespace poly8::opt {

// An array or a @dirty variable may carry state although a call begins by writing to it, so it is saved only while a
// call is interrupted. Gives, for each of those, the byte that counts the calls under way.
std::map<SymbolId, SymbolId> markScratchVariables(Module& module, const CallGraph& graph, const Handlers& handlers,
                                                  const Threads& threads);

}  // namespace poly8::opt
