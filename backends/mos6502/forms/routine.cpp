// Building a routine, and the small questions that passes ask of its operations.
#include "backends/mos6502/forms/routine.hpp"

#include <algorithm>
#include <utility>

namespace poly8::mos6502 {

// Both accesses must belong to the same run of the code that defines their base and index, as within one block or
// between a definition and its uses: equal IR values are taken to be equal numbers.
bool mayOverlap(const AliasInfo& first, const AliasInfo& second) {
    // Addresses that differ only by a constant are equal just when that is 0, in the CPU's 16 bits.
    const bool differByConstant =
        first.origin == second.origin && first.base == second.base && first.index == second.index;
    if (differByConstant) return ((first.offset - second.offset) & 0xffff) == 0;

    // An access that names a variable stays inside it, as the IR promises. Of a pointer only its regions are known: a
    // bit for each group of variables that it may reach.
    const bool objectsAreKnown = first.object != ir::SymbolId::None && second.object != ir::SymbolId::None;
    if (!objectsAreKnown) return (first.regions & second.regions) != 0;

    // A split array of words keeps its low bytes and its high bytes in two separate lanes of one symbol.
    constexpr uint8_t kBothLanes = ir::LowLane | ir::HighLane;
    const bool inOppositeLanes = ((first.flags | second.flags) & kBothLanes) == kBothLanes;
    return first.object == second.object && !inOppositeLanes;
}

std::vector<BlockId> Block::targets() const {
    std::vector<BlockId> all;
    for (const uint16_t outcome : outcomes) all.push_back(successors[outcome]);
    return all;
}

void Block::setTargets(const std::vector<BlockId>& targets) {
    successors.clear();
    outcomes.clear();
    for (const BlockId target : targets) {
        const auto found = std::ranges::find(successors, target);
        outcomes.push_back(static_cast<uint16_t>(found - successors.begin()));
        if (found == successors.end()) successors.push_back(target);
    }
}

// The table opens with the 256 literals and kNone, which has the kind Literal so that it is no Variable or Memory.
Routine::Routine() {
    values.reserve(2 * kNone);
    for (Value literal = 0; literal < kFirstNonLiteral; ++literal) {
        const auto byte = static_cast<uint8_t>(literal);
        values.push_back({.kind = Kind::Literal, .bounds = {byte, byte, byte}});
    }
}

Value Routine::addValue(ValueInfo info) {
    values.push_back(info);
    return static_cast<Value>(values.size() - 1);
}

Value Routine::addMemory(const Access& access) {
    accesses.push_back(access);
    return addValue({.kind = Kind::Memory, .access = static_cast<uint32_t>(accesses.size() - 1)});
}

uint32_t Routine::addCall(Call call) {
    calls.push_back(std::move(call));
    return static_cast<uint32_t>(calls.size() - 1);
}

bool Routine::sameHome(Value first, Value second) const {
    if (first == second) return true;
    return values[first].hasHome && values[second].hasHome && values[first].address == values[second].address;
}

bool isLoad(const Routine& routine, const Op& op) {
    return op.code == Code::Copy && routine.isMemory(op.a) && !routine.isMemory(op.result);
}

bool isStore(const Routine& routine, const Op& op) { return op.code == Code::Copy && routine.isMemory(op.result); }

bool hasEffects(const Routine& routine, const Op& op) {
    const auto isVolatile = [&](Value operand) {
        return routine.isMemory(operand) && !routine.access(operand).alias.isPlain();
    };
    return has(op.code, HasEffects) || routine.isMemory(op.result) || isVolatile(op.a) || isVolatile(op.b);
}

std::vector<uint32_t> countUses(const Routine& routine) {
    std::vector<uint32_t> uses(routine.values.size());
    for (const Block& block : routine.blocks) {
        for (const Op& op : block.ops) forEachUse(routine, op, [&](Value value) { ++uses[value]; });
        for (const Value argument : block.arguments) ++uses[argument];
    }
    return uses;
}

std::vector<std::vector<BlockId>> findPredecessors(const Routine& routine) {
    std::vector<std::vector<BlockId>> predecessors(routine.blocks.size());
    for (BlockId id = 0; id < routine.blocks.size(); ++id)
        for (const BlockId next : routine.blocks[id].successors) predecessors[next].push_back(id);
    return predecessors;
}

void eraseRemoved(Block& block) {
    std::erase_if(block.ops, [](const Op& op) { return op.code == Code::Removed; });
}

}  // namespace poly8::mos6502
