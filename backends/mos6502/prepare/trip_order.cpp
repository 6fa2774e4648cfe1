#include "backends/mos6502/prepare/trip_order.hpp"

#include <algorithm>

#include "backends/analysis/program/effects.hpp"
#include "backends/ir/edit.hpp"

namespace poly8::mos6502::prepare {
namespace {

constexpr size_t kMostAccesses = 24;
constexpr size_t kMostInstructions = 60;

}  // namespace

std::optional<std::vector<ValueId>> movableAccesses(const Function& function, const CanonicalLoops& shaped,
                                                    const Loop& loop, const Uses& uses) {
    std::vector<ValueId> accesses;
    size_t count = 0;
    const auto isOutside = [&](BlockId block) { return !shaped.loops.contains(loop, block); };
    for (const BlockId block : loop.blocks) {
        if (block != CanonicalLoops::latch(loop) && std::ranges::any_of(function[block].successors, isOutside))
            return std::nullopt;
        for (const ValueId id : function[block].code) {
            const Instruction& instruction = function[id];
            if (++count > kMostInstructions || has(instruction.op, Calls | Ordered) ||
                (isAccess(instruction) && !isPlain(instruction)))
                return std::nullopt;
            if (isAccess(instruction)) accesses.push_back(id);
            if (std::ranges::any_of(uses.of(id), [&](ValueId user) { return isOutside(function[user].block); }))
                return std::nullopt;
        }
    }
    if (accesses.empty() || accesses.size() > kMostAccesses) return std::nullopt;
    return accesses;
}

bool mayEverAlias(const Module& module, const Instruction& first, const Instruction& second) {
    const auto namesVariable = [&](const Instruction& access) {
        return access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Variable;
    };
    if (!namesVariable(first) || !namesVariable(second))
        return (regionsOf(module, first) & regionsOf(module, second)) != 0;
    return first.symbol == second.symbol &&
           ((first.flags | second.flags) & (LowLane | HighLane)) != (LowLane | HighLane);
}

bool tripsAreIndependent(const Module& module, const Function& function, Strides& strides,
                         const std::vector<ValueId>& accesses) {
    for (const ValueId id : accesses) {
        const Instruction& store = function[id];
        if (store.op != Op::Store) continue;
        const int64_t stride = std::abs(strides.ofAddress(id).value_or(0));
        if (stride < module.sizeOf(accessType(function, store)) ||
            strides.mostTrips() > maskOf(module.pointerType()) / stride)
            return false;
        for (const ValueId each : accesses) {
            const Instruction& other = function[each];
            const bool movesAlike = other.symbol == store.symbol && other.operands[kBase] == store.operands[kBase] &&
                                    other.operands[kIndex] == store.operands[kIndex] &&
                                    accessType(function, other) == accessType(function, store);
            const int64_t distance = std::abs(signedValue(module.pointerType(), other.immediate - store.immediate));
            if (movesAlike && (distance == 0 || distance >= stride * static_cast<int64_t>(strides.mostTrips())))
                continue;
            if (mayEverAlias(module, store, other)) return false;
        }
    }
    return true;
}

void repeatAccesses(Function& function, const CanonicalLoops& shaped, const Loop& loop,
                    const std::vector<ValueId>& accesses, std::map<ValueId, ValueId> values, BlockId block) {
    const auto copy = [&](const auto& self, ValueId id) -> ValueId {
        if (const auto known = values.find(id); known != values.end()) return known->second;
        if (shaped.isInvariant(loop, id) || function[id].op == Op::Phi) return id;
        Instruction instruction = function[id];
        for (ValueId& operand : instruction.operands) operand = self(self, operand);
        return values[id] = insertBeforeTerminator(function, block, std::move(instruction));
    };
    for (const ValueId id : accesses) copy(copy, id);
}

}  // namespace poly8::mos6502::prepare
