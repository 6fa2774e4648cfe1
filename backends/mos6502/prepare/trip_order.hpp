// Whether the trips of a loop may run in another order, and copies of its accesses for other trips.
#pragma once

#include <map>
#include <vector>

#include "backends/analysis/function/uses.hpp"
#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/loops/strides.hpp"

namespace poly8::mos6502::prepare {

// The loop's loads and stores. Null if it does anything else that has an order, has more than one way out, or
// leaves a counter's value to the code after it.
std::optional<std::vector<ValueId>> movableAccesses(const Function& function, const CanonicalLoops& shaped,
                                                    const Loop& loop, const Uses& uses);

// Whether the accesses could share a byte at any two moments.
bool mayEverAlias(const Module& module, const Instruction& first, const Instruction& second);

// Whether no trip touches what another stores.
bool tripsAreIndependent(const Module& module, const Function& function, Strides& strides,
                         const std::vector<ValueId>& accesses);

// Adds to the end of `block` a copy of the accesses, and of what they need from `loop`, with the phis replaced as
// `values` says. Other phis stay as they are.
void repeatAccesses(Function& function, const CanonicalLoops& shaped, const Loop& loop,
                    const std::vector<ValueId>& accesses, std::map<ValueId, ValueId> values, BlockId block);

}  // namespace poly8::mos6502::prepare
