// What every pass is given besides the function that it works on: the module, the costs, and what may be assumed at
// this point in the schedule.
//
// Each pass is declared in a header of its own. One that returns a bool says whether it changed anything. A pass on a
// function takes one of the kind Code, and not a Pinned one unless its header says so.
#pragma once

#include <vector>

#include "backends/analysis/program/effects.hpp"
#include "backends/opt/policy.hpp"

namespace poly8::opt {

// What a pass on the whole module returns, so that only these need simplifying again.
using ChangedFunctions = std::vector<FunctionId>;

struct Context {
    Module& module;
    const Policy& policy;

    // What calls read and write. While it is null, a call may do anything.
    const Effects* effects = nullptr;

    // Every access is one that the source program makes, so its index can be taken to lie inside its array. That ends
    // when loads are hoisted past the branches that guard them.
    bool indexesAreInBounds = false;

    // Loop passes have chosen the pointers and indexes, so the simplifier must not fold sums back into accesses.
    bool addressingIsChosen = false;

    // Whether `other`, which is any instruction, may change the bytes that the Load or Store `access` names.
    bool mayWrite(const Function& function, const Instruction& other, const Instruction& access) const {
        if (other.op == Op::Store) return mayAlias(module, function, other, access);
        return has(other.op, Calls) && (effects == nullptr || effects->mayWrite(other, access));
    }

    // Whether `other` may depend on what those bytes hold. A store that switches banks counts: after it, the same
    // address names other bytes, so a later store no longer overwrites an earlier one.
    bool mayRead(const Function& function, const Instruction& other, const Instruction& access) const {
        if (other.op == Op::Load) return mayAlias(module, function, other, access);
        if (other.op == Op::Store) return switchesBanks(module, function, other);
        return has(other.op, Calls) && (effects == nullptr || effects->mayRead(other, access));
    }

    // Whether the access is to a float that the ROM computes with. The ROM takes it by its address, so nothing is
    // gained by holding it as a value; and a store rounds, so a load does not give back what was stored.
    bool isRomFloat(const Function& function, const Instruction& access) const {
        return module.settings.romFloats && accessType(function, access) == Type::Float;
    }

    // Whether only the IR's own loads and stores know the place: no assembly, device or interrupt handler has its
    // address. Then nobody else can see a store go missing, and no loop can be waiting for somebody else to write.
    bool isPrivate(const Instruction& access) const {
        return isPlain(access) && (regionsOf(module, access) & kOutsideVariables) == 0;
    }
};

}  // namespace poly8::opt
