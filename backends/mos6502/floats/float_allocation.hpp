// A step of keepFloatsInMemory(): gives the float values of one function their places in memory.
#pragma once

#include <vector>

#include "backends/mos6502/floats/float_places.hpp"
#include "backends/opt/context.hpp"

namespace poly8::mos6502::prepare {

// What the allocation may use and assume.
struct FloatAllocation {
    FloatSlots& slots;
    uint32_t firstSlot = 0;  // the lower ones belong to callees
    // Symbols from this number on are newer than Context::effects, which does not know that calls write them.
    size_t firstNewSymbol = 0;
    std::vector<SymbolId> unchangingVariables;  // that keep their values while the function runs
};

// Afterwards the function has no float phi, and each use of a float has a Load of its own just before it. The exception
// is a value from a call or through a pointer that is used in its own block before any call: it goes straight to its
// user. Returns the number after the last slot that it uses.
uint32_t allocateFloats(const Context& context, Function& function, const FloatAllocation& allocation);

}  // namespace poly8::mos6502::prepare
