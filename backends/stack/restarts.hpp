// A program may start over from inside a call: the end of a game jumps back to the title screen, or calls it.
//
//   sub title() { repeat { play() } }
//   sub play()  { ... if lost  goto title }
//
// In the graph that is a recursion, since each round leaves a return address on the stack. But its cycle runs through
// code that never returns, so nothing that it leaves is read again. A 6502's stack wraps round over it without harm.
#pragma once

#include <set>

#include "backends/stack/paths.hpp"

namespace poly8::stack {

// The feedback edges that are calls in such cycles.
std::set<EdgeId> findRestarts(const Graph& graph, const Paths& paths);

}  // namespace poly8::stack
