#include "backends/mos6502/stray_reads.hpp"

#include <algorithm>

#include "backends/analysis/program/address_flow.hpp"

namespace poly8::mos6502 {

StrayReads::StrayReads(const ir::Module& module, const analysis::CallGraph& graph)
    : sensitive(module.machine.readSensitive) {
    if (sensitive.empty()) return;
    for (const analysis::AddressFlow::Access& access : analysis::AddressFlow(module, graph).accessesNear(sensitive))
        aimed.emplace(access.function, access.instruction);
}

bool StrayReads::isRisky(uint32_t base, uint32_t least, uint32_t most) const {
    constexpr uint32_t kPage = 256;
    for (uint32_t address = base + least; address <= base + most; ++address) {
        const uint32_t withoutCarry = base / kPage * kPage + address % kPage;
        if (base >= kPage && (contains(sensitive, address) || contains(sensitive, withoutCarry))) return true;
    }
    return false;
}

}  // namespace poly8::mos6502
