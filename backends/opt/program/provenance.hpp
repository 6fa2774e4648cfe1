// Writes the results of the points-to analysis into the IR, where alias queries and the code generators look for them,
// and where they survive later inlining and copying. A pointer's provenance is the set of variables that it may point
// into.
//
// It sets Symbol::region, the trait ReadOnly, Instruction::regions, and the flag Plain of accesses through pointers.
#pragma once

#include "backends/analysis/program/address_flow.hpp"
#include "backends/opt/names.hpp"

namespace poly8::opt {

void recordProvenance(Module& module, const AddressFlow& flow);

}  // namespace poly8::opt
