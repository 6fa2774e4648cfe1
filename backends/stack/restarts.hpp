// A program may start over from inside a call: the end of a game jumps back to its start, or calls it. That looks like
// a recursion, but its cycle runs through code that never returns. So what it leaves on the stack is never read again.
#pragma once

#include <set>

#include "backends/stack/paths.hpp"

namespace poly8::stack {

// The open calls of such cycles.
std::set<EdgeId> findRestarts(const Graph& graph, const Paths& paths);

}  // namespace poly8::stack
