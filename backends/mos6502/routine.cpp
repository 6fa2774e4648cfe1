#include "backends/mos6502/routine.hpp"

#include <algorithm>
#include <utility>

namespace poly8::mos6502 {

bool mayOverlap(const Extent& first, const Extent& second) {
    constexpr auto kUnknown = ir::SymbolId::None;
    if (first.origin == second.origin && first.base == second.base && first.index == second.index)
        return ((first.offset - second.offset) & 0xffff) == 0;
    if (first.object == kUnknown || second.object == kUnknown) return (first.regions & second.regions) != 0;
    constexpr uint8_t kLanes = ir::LowLane | ir::HighLane;
    return first.object == second.object && ((first.flags | second.flags) & kLanes) != kLanes;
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

std::vector<BlockId> Block::targets() const {
    std::vector<BlockId> all;
    for (const uint16_t outcome : outcomes) all.push_back(successors[outcome]);
    return all;
}

Routine::Routine() {
    values.reserve(2 * kNone);
    for (Value literal = 0; literal <= kNone; ++literal) {
        const auto byte = static_cast<uint8_t>(literal);
        values.push_back({.kind = Kind::Literal, .bounds = {byte, byte, byte}});
    }
}

Value Routine::add(ValueInfo info) {
    values.push_back(info);
    return static_cast<Value>(values.size() - 1);
}

Value Routine::addMemory(const Access& access) {
    accesses.push_back(access);
    return add({.kind = Kind::Memory, .access = static_cast<uint32_t>(accesses.size() - 1)});
}

uint32_t Routine::addCall(Call call) {
    calls.push_back(std::move(call));
    return static_cast<uint32_t>(calls.size() - 1);
}

bool Routine::sameHome(Value first, Value second) const {
    if (first == second) return true;
    return values[first].homed && values[second].homed && values[first].address == values[second].address;
}

bool clobbersCarry(const Op& op) {
    switch (op.code) {
        case Code::Add:
        case Code::Subtract:
        case Code::SignedSubtract:
        case Code::RotateLeft:
        case Code::RotateRight:
        case Code::Reduce:
        case Code::Enter:
        case Code::Call: return true;
        default: return false;
    }
}

bool isLoad(const Routine& routine, const Op& op) {
    return op.code == Code::Copy && routine.isMemory(op.a) && !routine.isMemory(op.result);
}

bool isStore(const Routine& routine, const Op& op) { return op.code == Code::Copy && routine.isMemory(op.result); }

bool hasEffects(const Routine& routine, const Op& op) {
    const auto isVolatile = [&](Value value) {
        return routine.isMemory(value) && !routine.access(value).extent.plain();
    };
    return op.code >= Code::Flush || routine.isMemory(op.result) || isVolatile(op.a) || isVolatile(op.b);
}

std::vector<uint32_t> countUses(const Routine& routine) {
    std::vector<uint32_t> uses(routine.values.size());
    for (const Block& block : routine.blocks) {
        for (const Op& op : block.ops) forEachUse(routine, op, [&](Value value) { ++uses[value]; });
        for (const Value argument : block.arguments) ++uses[argument];
    }
    return uses;
}

void sweep(Block& block) {
    std::erase_if(block.ops, [](const Op& op) { return op.code == Code::Removed; });
}

namespace {

bool isBareJump(const Block& block) {
    return block.ops.size() == 1 && block.ops[0].code == Code::Jump && block.parameters.empty() &&
           block.arguments.empty() && !block.isRoot;
}

void skipEmptyBlocks(Routine& routine) {
    constexpr int kMaxHops = 8;  // an endless empty loop is left as it is
    for (Block& block : routine.blocks) {
        if (std::ranges::any_of(block.successors, [&](BlockId next) { return isBareJump(routine.blocks[next]); })) {
            std::vector<BlockId> targets = block.targets();
            for (BlockId& target : targets)
                for (int hop = 0; hop < kMaxHops && isBareJump(routine.blocks[target]); ++hop)
                    target = routine.blocks[target].successors[0];
            block.setTargets(targets);
        }
        if (block.successors.size() != 1 || block.ops.back().code == Code::Jump) continue;
        const Op branch = block.ops.back();
        block.ops.pop_back();
        for (const Value operand : {branch.a, branch.b})
            if (routine.isMemory(operand)) block.ops.push_back({.code = Code::Copy, .a = operand, .span = branch.span});
        for (Op& op : block.ops)
            if (op.carryOut == branch.carryIn) op.carryOut = kNone;
        block.ops.push_back({.code = Code::Jump, .span = branch.span});
        block.outcomes = {0};
    }
}

// Gives each block's count of predecessors, with one more for a root.
std::vector<uint32_t> dropUnreachable(Routine& routine) {
    std::vector<uint32_t> arrivals(routine.blocks.size());
    std::vector<BlockId> work;
    for (BlockId id = 0; id < routine.blocks.size(); ++id) {
        if (!routine.blocks[id].isRoot) continue;
        arrivals[id] = 1;
        work.push_back(id);
    }
    while (!work.empty()) {
        const BlockId id = work.back();
        work.pop_back();
        for (const BlockId next : routine.blocks[id].successors)
            if (arrivals[next]++ == 0) work.push_back(next);
    }
    for (BlockId id = 0; id < routine.blocks.size(); ++id)
        if (arrivals[id] == 0) routine.blocks[id] = {};
    return arrivals;
}

}  // namespace

void tidyBlocks(Routine& routine) {
    skipEmptyBlocks(routine);
    const std::vector<uint32_t> arrivals = dropUnreachable(routine);
    if (routine.pinned) return;
    for (Block& block : routine.blocks) {
        while (!block.ops.empty() && block.ops.back().code == Code::Jump && arrivals[block.successors[0]] == 1) {
            Block next = std::exchange(routine.blocks[block.successors[0]], {});
            const Span span = block.ops.back().span;
            block.ops.pop_back();
            for (size_t i = 0; i < next.parameters.size(); ++i)
                block.ops.push_back(
                    {.code = Code::Copy, .result = next.parameters[i], .a = block.arguments[i], .span = span});
            block.ops.insert(block.ops.end(), next.ops.begin(), next.ops.end());
            block.arguments = std::move(next.arguments);
            block.successors = std::move(next.successors);
            block.outcomes = std::move(next.outcomes);
        }
    }
}

}  // namespace poly8::mos6502
