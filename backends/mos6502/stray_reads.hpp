// A 6502 reads more than it is asked to. An indexed access first reads its address without the carry into the high
// byte: a load if there is such a carry, and a store always, which then reads the very register that it is to write.
// `inc` and the shifts write twice, and on the 65C02 read twice. Memory does not mind, but some devices do.
#pragma once

#include <set>
#include <utility>

#include "backends/analysis/program/call_graph.hpp"

namespace poly8::mos6502 {

class StrayReads {
public:
    StrayReads(const ir::Module& module, const analysis::CallGraph& graph);

    // Whether `base,x`, with X within the bounds, may touch a register that a read changes, if only by a stray read.
    bool isRisky(uint32_t base, uint32_t least, uint32_t most) const;

    // Whether the program aims the access's pointer at such a register.
    bool isAimed(ir::FunctionId function, ir::ValueId access) const { return aimed.contains({function, access}); }

private:
    const AddressRanges& sensitive;
    std::set<std::pair<ir::FunctionId, ir::ValueId>> aimed;
};

}  // namespace poly8::mos6502
