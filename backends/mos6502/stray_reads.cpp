// A known base is checked address by address. For a pointer, the analysis of where addresses flow has the answer.
//
// A *sensitive* register is a device's register that changes when it is read. An indexed access adds the index to the
// low byte first, and reads that address before it has added the carry to the high byte.
#include "backends/mos6502/stray_reads.hpp"

#include "backends/analysis/program/address_flow.hpp"

namespace poly8::mos6502 {

StrayReads::StrayReads(const ir::Module& module, const analysis::CallGraph& graph)
    : sensitive(module.machine.readSensitive) {
    // The analysis covers the whole program, so a machine without such registers does not pay for it.
    if (sensitive.empty()) return;
    for (const analysis::AddressFlow::Access& access : analysis::AddressFlow(module, graph).accessesNear(sensitive))
        nearSensitive.emplace(access.function, access.instruction);
}

bool StrayReads::mayTouchSensitive(uint32_t base, uint32_t least, uint32_t most) const {
    constexpr uint32_t kPageSize = 256;

    // Such a small base is taken to be an offset from a pointer, or else RAM in zero page, and not a device.
    if (base < kPageSize) return false;

    for (uint32_t address = base + least; address <= base + most; ++address) {
        const uint32_t withoutCarry = base / kPageSize * kPageSize + address % kPageSize;
        if (contains(sensitive, address) || contains(sensitive, withoutCarry)) return true;
    }
    return false;
}

}  // namespace poly8::mos6502
