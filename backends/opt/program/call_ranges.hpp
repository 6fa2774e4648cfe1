// Interprocedural range propagation. The range analysis sees one function at a time, and must take a parameter, a
// call's result or a load for any value of its type. This pass finds better bounds for those three:
//
//     sub plot(uword x) { ... }       plot(column * 2)   plot(100)    ; with column <= 39, x is at most 100
//
// It changes no code. The bounds are recorded in the Param, Result and Load instructions, where the simplifier and
// simplifySignatures() find them.
#pragma once

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

void propagateRanges(Module& module, const CallGraph& graph);

}  // namespace poly8::opt
