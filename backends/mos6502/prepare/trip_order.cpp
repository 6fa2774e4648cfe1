// Each store is tested against every access, itself included. The pair is independent if both walk through memory in
// step and never meet on different trips, or if they reach different variables altogether.
//
// In the IR an address is symbol + immediate + base + index, and its *stride* is the constant by which it moves on each
// trip. A *plain* access reaches only RAM that no device or interrupt handler shares. The one assumption is the IR's:
// an access that names a variable stays inside it.
#include "backends/mos6502/prepare/trip_order.hpp"

#include <algorithm>

#include "backends/analysis/program/effects.hpp"

namespace poly8::mos6502::prepare {
namespace {

// Accesses are compared in pairs, and in a long body the test that these passes save hardly counts. A loop with more
// keeps its order.
constexpr size_t kMostAccesses = 24;
constexpr size_t kMostInstructions = 60;

// Calls, the stack, devices and what an interrupt handler shares must all see things happen in the program's order.
bool hasFixedOrder(const Instruction& instruction) {
    return has(instruction.op, Calls | Ordered) || (isAccess(instruction) && !isPlain(instruction));
}

// Whether the two have the same type, and their addresses differ by a constant.
bool walkInStep(const Function& function, const Instruction& first, const Instruction& second) {
    return first.symbol == second.symbol && first.operands[kBase] == second.operands[kBase] &&
           first.operands[kIndex] == second.operands[kIndex] &&
           accessType(function, first) == accessType(function, second);
}

}  // namespace

std::optional<std::vector<ValueId>> reorderableAccesses(const Function& function, const CanonicalLoops& canonical,
                                                        const Loop& loop, const Uses& uses) {
    const auto isOutside = [&](BlockId block) { return !canonical.loops.contains(loop, block); };
    const auto standsOutside = [&](ValueId user) { return isOutside(function[user].block); };

    std::vector<ValueId> accesses;
    size_t instructions = 0;
    for (const BlockId block : loop.blocks) {
        // After an early exit, other trips would have run than should have.
        const bool isLatch = block == CanonicalLoops::latch(loop);
        if (!isLatch && std::ranges::any_of(function[block].successors, isOutside)) return std::nullopt;

        for (const ValueId id : function[block].code) {
            ++instructions;
            if (instructions > kMostInstructions || hasFixedOrder(function[id])) return std::nullopt;

            // The code after the loop sees the values of the last trip, which would be another.
            if (std::ranges::any_of(uses.of(id), standsOutside)) return std::nullopt;
            if (isAccess(function[id])) accesses.push_back(id);
        }
    }

    if (accesses.empty() || accesses.size() > kMostAccesses) return std::nullopt;
    return accesses;
}

bool mayEverAlias(const Module& module, const Instruction& first, const Instruction& second) {
    // Of a pointer, only its *regions* are known: a bit for each group of variables that it may reach.
    const auto namesVariable = [&](const Instruction& access) {
        return access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Variable;
    };
    if (!namesVariable(first) || !namesVariable(second))
        return (regionsOf(module, first) & regionsOf(module, second)) != 0;

    // An access stays inside the variable that it names. In a split array of words it also stays inside its *lane*: the
    // half with the low bytes, or that with the high ones.
    const bool areInDifferentLanes = ((first.flags | second.flags) & (LowLane | HighLane)) == (LowLane | HighLane);
    return first.symbol == second.symbol && !areInDifferentLanes;
}

bool tripsAreIndependent(const Module& module, const Function& function, Strides& strides,
                         const std::vector<ValueId>& accesses) {
    for (const ValueId id : accesses) {
        const Instruction& store = function[id];
        if (store.op != Op::Store) continue;

        // The store must not meet itself: it moves at least its own size, and never wraps round the address space. An
        // address with no known stride counts as standing still.
        const int64_t stride = std::abs(strides.ofAddress(id).value_or(0));
        if (stride < module.sizeOf(accessType(function, store))) return false;
        if (strides.mostTrips() > maskOf(module.pointerType()) / stride) return false;
        const int64_t bytesCovered = stride * static_cast<int64_t>(strides.mostTrips());

        for (const ValueId each : accesses) {
            // In a[i] = a[i] + 1 they meet within one trip, whose own order stays. In a[i] = a[i + 100] they never meet
            // if the loop covers no more than 100 bytes.
            const Instruction& other = function[each];
            const int64_t distance = std::abs(signedValue(module.pointerType(), other.immediate - store.immediate));
            if (walkInStep(function, store, other) && (distance == 0 || distance >= bytesCovered)) continue;

            if (mayEverAlias(module, store, other)) return false;
        }
    }
    return true;
}

}  // namespace poly8::mos6502::prepare
