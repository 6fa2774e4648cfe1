// Writes down what AddressFlow, the points-to analysis, has found.
//
// AddressFlow sorts the variables whose addresses are taken into regions, each a bit of a mask. One more bit,
// kOutsideVariables, stands for all that code outside the IR can reach. Each variable and each access through a pointer
// gets a mask, and the two can alias only if their masks share a bit.
//
// An access also gets the flag Plain, the opposite of C's volatile, if it is sure to reach only ordinary variables:
//
//     @(&buffer + i)      ; Plain: it may be merged, moved or dropped
//     @($d000 + i)        ; made from a number, and so perhaps a device's register
//
// Terms. A *number* is a value that is not made from a variable's address. A variable *escapes* if assembly, a device
// or an unknown caller may have its address. Volatile marks one that an interrupt handler or a device shares. What is
// recorded here is as sound as AddressFlow, whose header lists its assumptions.
#include "backends/opt/program/provenance.hpp"

#include <bit>

#include "backends/analysis/program/effects.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {
namespace {

// Masks of the regions that have at least one variable of each kind.
struct SpecialRegions {
    uint32_t withEscaped = 0;
    uint32_t withVolatile = 0;
};

SpecialRegions recordInVariables(Module& module, const AddressFlow& flow) {
    SpecialRegions special;
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        Symbol& symbol = module[id];
        if (symbol.kind != SymbolKind::Variable || symbol.removed) continue;

        symbol.region = flow.regionOf(id);
        if (symbol.is(Volatile)) special.withVolatile |= symbol.region;

        // Once its address is known outside the IR, any number may be a pointer to it, and anything may write it.
        if (flow.escapes(id)) {
            special.withEscaped |= symbol.region;
            symbol.region |= kOutsideVariables;
            continue;
        }

        // ReadOnly lets loads be replaced by the initial data, so that must be what the variable really holds. A block
        // from memory() (Slab) and a @dirty variable (Uncleared) start with whatever was in memory.
        if (!flow.isWritten(id) && !symbol.is(Volatile | Slab | Uncleared)) symbol.traits |= ReadOnly;
    }
    return special;
}

// An access that names a variable is assumed to stay inside it. But programs do reach one array from another, as in
// a[&b - &a], which is in b. The sign of that is an index made from the variable's own address and that of another.
// Such an index has the variable's region and at least one more. AddressFlow does not list an access whose index is a
// byte, so a distance that has been cut to one is not seen.
bool mayLeaveItsVariable(const AddressFlow& flow, const AddressFlow::Access& access, SymbolId variable) {
    const uint32_t regions = flow.regionsOf(access);
    return (regions & flow.regionOf(variable)) != 0 && !std::has_single_bit(regions);
}

// load [a, base, index]  ->  load [base + &a, index]
// The address is the same, but it no longer promises to lie in `a`, or in one half of a split array.
void turnIntoPointerAccess(const Module& module, Function& function, ValueId access) {
    const ValueId start = function.address(module.pointerType(), function[access].symbol);
    const ValueId base = Inserter::before(function, access).binary(Op::Add, function[access].operands[kBase], start);
    function[access].operands[kBase] = base;
    function[access].symbol = SymbolId::None;
    function[access].flags &= ~(LowLane | HighLane);
}

}  // namespace

void recordProvenance(Module& module, const AddressFlow& flow) {
    const SpecialRegions special = recordInVariables(module, flow);

    for (const AddressFlow::Access& access : flow.accesses()) {
        Instruction& instruction = module[access.function][access.instruction];
        if (access.isNamed && !mayLeaveItsVariable(flow, access, instruction.symbol)) continue;

        // A pointer to an escaped variable must alias the pointers that are made from numbers, since those may reach
        // it. One that may be 0 reaches the zero page, where the virtual registers and escaped variables may lie.
        const uint32_t regions = flow.regionsOf(access);
        const bool mayBeNumber = flow.mayBeNumber(access);
        instruction.regions = regions;
        const bool reachesOutside =
            mayBeNumber || flow.mayStartFromZero(access) || (regions & special.withEscaped) != 0;
        if (reachesOutside) instruction.regions |= kOutsideVariables;

        // A pointer that may reach a Volatile variable is not Plain. Otherwise, if it may be a number, the flag stays
        // as it is: a pass may have made the pointer for an access that was Plain.
        if ((regions & special.withVolatile) != 0)
            instruction.flags &= ~Plain;
        else if (!mayBeNumber)
            instruction.flags |= Plain;

        if (access.isNamed) turnIntoPointerAccess(module, module[access.function], access.instruction);
    }
}

}  // namespace poly8::opt
