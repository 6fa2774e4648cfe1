// Writes down what AddressFlow finds: each variable's region, which are ReadOnly, and which accesses through
// pointers are Plain and what they can reach.
#include "backends/opt/program/provenance.hpp"

#include <bit>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/analysis/program/effects.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {

namespace {

// a[b - a] is not in a.
void dropName(const Module& module, Function& function, ValueId access) {
    const ValueId start = function.address(module.pointerType(), function[access].symbol);
    const ValueId base = Inserter::before(function, access).binary(Op::Add, function[access].operands[kBase], start);
    function[access].operands[kBase] = base;
    function[access].symbol = SymbolId::None;
    function[access].flags &= ~(LowLane | HighLane);
}

}  // namespace

void recordProvenance(Module& module, const AddressFlow& flow) {
    uint32_t escaped = 0;
    uint32_t unsteady = 0;
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        Symbol& symbol = module[id];
        if (symbol.kind != SymbolKind::Variable || symbol.removed) continue;
        symbol.region = flow.regionOf(id);
        if (symbol.is(Volatile)) unsteady |= symbol.region;
        if (flow.escapes(id)) {
            escaped |= symbol.region;
            symbol.region |= kOutsideVariables;
        } else if (!flow.isWritten(id) && !symbol.is(Volatile | Slab | Uncleared)) {
            symbol.traits |= ReadOnly;
        }
    }
    for (const AddressFlow::Access& access : flow.accesses()) {
        Instruction& instruction = module[access.function][access.instruction];
        const uint32_t regions = flow.regionsOf(access);
        const bool mayBeNumber = flow.mayBeNumber(access);
        if (access.isNamed && ((regions & flow.regionOf(instruction.symbol)) == 0 || std::has_single_bit(regions)))
            continue;
        instruction.regions = regions | (mayBeNumber || (regions & escaped) != 0 ? kOutsideVariables : 0);
        if ((regions & unsteady) != 0)
            instruction.flags &= ~Plain;
        else if (!mayBeNumber)
            instruction.flags |= Plain;
        if (access.isNamed) dropName(module, module[access.function], access.instruction);
    }
}

}  // namespace poly8::opt
