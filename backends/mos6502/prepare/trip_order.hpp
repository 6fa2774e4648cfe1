// Dependence tests for the passes that change the order of a loop's trips: reversal and jamming.
//
// Trips can depend on each other through phis, which each pass checks for itself, and through effects. The tests here
// cover the effects. They are simple and conservative: they accept what copies, fills or combines arrays element by
// element.
#pragma once

#include <optional>
#include <vector>

#include "backends/analysis/function/uses.hpp"
#include "backends/mos6502/prepare/names.hpp"
#include "backends/opt/loops/strides.hpp"

namespace poly8::mos6502::prepare {

// The loop's loads and stores, in order, if they are all that it does and they may be reordered at all. Null if it has
// none, is too large, has an exit that is not in its latch, calls, touches a device or the stack, or computes a value
// that is used after it.
std::optional<std::vector<ValueId>> reorderableAccesses(const Function& function, const CanonicalLoops& canonical,
                                                        const Loop& loop, const Uses& uses);

// Whether two accesses could share a byte on any two trips. mayAlias() does not answer that: it takes equal operands
// for equal values, which holds within one trip only.
bool mayEverAlias(const Module& module, const Instruction& first, const Instruction& second);

// Whether no trip touches a byte that another trip stores. `strides` must have an exit().
bool tripsAreIndependent(const Module& module, const Function& function, Strides& strides,
                         const std::vector<ValueId>& accesses);

}  // namespace poly8::mos6502::prepare
