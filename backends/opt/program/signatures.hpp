// Removes constant and unused parameters and unused results from the functions whose calls are all known. On the 6502
// it also narrows those that only ever carry a byte. The functions that it returns need simplifying.
#pragma once

#include "backends/analysis/program/call_graph.hpp"
#include "backends/opt/context.hpp"

namespace poly8::opt {

ChangedFunctions simplifySignatures(const Context& context, const CallGraph& graph);

}  // namespace poly8::opt
