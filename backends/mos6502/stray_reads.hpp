// Tells which accesses must be kept from the 6502's stray reads.
//
// The CPU uses the bus in every cycle, so it reads more than it is asked to. An indexed access first reads its address
// without the carry into the high byte. A load does so only if there is such a carry. A store always does, and then
// mostly reads the very register that it is about to write. `inc` and the shifts write twice, and on the 65C02 read
// twice. Memory does not mind, but a read changes some devices' registers: the machine lists those as `read_sensitive`.
#pragma once

#include <set>
#include <utility>

#include "backends/analysis/program/call_graph.hpp"

namespace poly8::mos6502 {

class StrayReads {
public:
    StrayReads(const ir::Module& module, const analysis::CallGraph& graph);

    // Whether `base,x`, with X from `least` to `most`, may touch a sensitive register, if only by a stray read.
    bool mayTouchSensitive(uint32_t base, uint32_t least, uint32_t most) const;

    // Whether the pointer of the IR's Load or Store stems from an address near a sensitive register.
    bool pointsNearSensitive(ir::FunctionId function, ir::ValueId access) const {
        return nearSensitive.contains({function, access});
    }

private:
    const AddressRanges& sensitive;
    std::set<std::pair<ir::FunctionId, ir::ValueId>> nearSensitive;
};

}  // namespace poly8::mos6502
