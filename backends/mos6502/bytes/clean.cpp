// What splitting leaves to do, in SSA form: bytes that nothing needs go, as do parameters that always get the same
// byte, and branches use the flags that their operands' operations already set.
#include <numeric>

#include "backends/mos6502/passes.hpp"

namespace poly8::mos6502 {
namespace {

constexpr int kMaxRounds = 4;  // parameters that would take more to resolve stay

std::vector<std::vector<BlockId>> findPredecessors(const Routine& routine) {
    std::vector<std::vector<BlockId>> predecessors(routine.blocks.size());
    for (BlockId id = 0; id < routine.blocks.size(); ++id)
        for (const BlockId next : routine.blocks[id].successors) predecessors[next].push_back(id);
    return predecessors;
}

void propagateCopies(Routine& routine) {
    std::vector<Value> same(routine.values.size());
    std::iota(same.begin(), same.end(), 0);
    const auto resolve = [&](Value& value) {
        while (same[value] != value) value = same[value] = same[same[value]];
    };
    for (const Block& block : routine.blocks)
        for (const Op& op : block.ops)
            if (op.code == Code::Copy && routine.isVariable(op.result) && !routine.isMemory(op.a) &&
                routine.values[op.result].partner == kNone)
                same[op.result] = op.a;
    const auto predecessors = findPredecessors(routine);
    bool changed = true;
    for (int round = 0; round < kMaxRounds && std::exchange(changed, false); ++round)
        for (BlockId id = 0; id < routine.blocks.size(); ++id)
            for (size_t i = 0; i < routine.blocks[id].parameters.size(); ++i) {
                const Value parameter = routine.blocks[id].parameters[i];
                Value only = kNone;
                for (const BlockId from : predecessors[id]) {
                    Value& argument = routine.blocks[from].arguments[i];
                    resolve(argument);
                    if (argument == parameter || argument == only) continue;
                    only = only == kNone ? argument : parameter;
                    if (only == parameter) break;
                }
                if (only == kNone || only == parameter || same[parameter] != parameter) continue;
                same[parameter] = only;
                changed = true;
            }
    for (Block& block : routine.blocks) {
        for (Op& op : block.ops) forEachUse(routine, op, resolve);
        std::ranges::for_each(block.arguments, resolve);
    }
}

std::vector<bool> findNeeded(const Routine& routine) {
    struct Source {
        const Op* op = nullptr;
        BlockId block = kNoBlock;
        size_t parameter = 0;
    };
    std::vector<Source> sources(routine.values.size());
    std::vector<bool> needed(routine.values.size());
    std::vector<Value> work;
    const auto need = [&](Value value) {
        if (!needed[value]) work.push_back(value);
        needed[value] = true;
    };
    for (BlockId id = 0; id < routine.blocks.size(); ++id) {
        const Block& block = routine.blocks[id];
        for (size_t i = 0; i < block.parameters.size(); ++i) sources[block.parameters[i]] = {nullptr, id, i};
        for (const Op& op : block.ops) {
            forEachDefinition(routine, op, [&](Value value) { sources[value].op = &op; });
            if (hasEffects(routine, op)) forEachUse(routine, op, need);
        }
    }
    const auto predecessors = findPredecessors(routine);
    while (!work.empty()) {
        const Source source = sources[work.back()];
        work.pop_back();
        if (source.op != nullptr) forEachUse(routine, *source.op, need);
        if (source.block == kNoBlock) continue;
        for (const BlockId from : predecessors[source.block]) need(routine.blocks[from].arguments[source.parameter]);
    }
    return needed;
}

void dropUnneededResults(Routine& routine, Op& op, const std::vector<bool>& needed) {
    const bool gaveCarry = op.carryOut != kNone;
    forEachDefinition(routine, op, [&](Value& value) { value = needed[value] ? value : kNone; });
    if (op.call != kNoCall)
        std::erase_if(routine.calls[op.call].fetched, [](const Passed& passed) { return passed.value == kNone; });
    if (op.result != kNone) return;
    if (op.carryOut == kNone && !hasEffects(routine, op)) op.code = Code::Removed;
    // The carry of x + k  ->  that of cmp #256-k
    if (gaveCarry && op.code == Code::Add && isLiteral(op.b) && op.carryIn == 0 && op.b != 0) {
        op.code = Code::Subtract;
        op.b = 256 - op.b;
        op.carryIn = 1;
    }
}

// Whether the carry after an operation can wait for the branch. The scheduler must see the two together.
bool carrySurvives(const Block& block, const Op& giver) {
    constexpr ptrdiff_t kLongestWait = 48;  // operations
    const Op* branch = &block.ops.back();
    return branch - &giver <= kLongestWait &&
           std::none_of(&giver + 1, branch, [](const Op& op) { return clobbersCarry(op) || op.code >= Code::Push; });
}

// Makes a branch by whether a byte is zero, or by its sign, into one that needs no test of its own.
class BranchImprover {
public:
    BranchImprover(Routine& source, Block& ended, const std::vector<uint32_t>& useCounts)
        : routine(source), block(ended), uses(useCounts) {}

    void run() {
        while (isZeroTest() && lookThroughOperand()) {
        }
        if (exit().code == Code::BranchSign)
            useShiftedBit(Code::RotateLeft, exit().a, block.target(0), block.target(1));
    }

private:
    Op& exit() { return block.ops.back(); }
    bool isZeroTest() { return exit().code == Code::BranchCompare && exit().b == 0 && routine.isVariable(exit().a); }

    bool lookThroughOperand() {
        const auto found = std::ranges::find(block.ops, exit().a, &Op::result);
        if (found == block.ops.end() || uses[exit().a] != 1) return false;
        const Op op = *found;
        const BlockId zero = block.target(kEqual);
        const BlockId other = block.target(kGreater);
        if (op.code == Code::Xor && op.b == 1 && routine.values[op.a].bounds.most <= 1) {
            exit().a = op.a;
            block.setTargets({zero, other, zero});
            return true;
        }
        if (op.code == Code::And && op.b == 128) {
            exit() = {.code = Code::BranchSign, .a = op.a, .span = exit().span};
            block.setTargets({zero, other});
        } else if (op.code == Code::And && op.b == 1) {
            useShiftedBit(Code::RotateRight, op.a, zero, other);
        } else if (op.code == Code::RotateLeft && op.a == 0 && op.carryOut == kNone && !isLiteral(op.carryIn) &&
                   carrySurvives(block, *found)) {
            found->code = Code::Removed;
            branchByCarry(op.carryIn, zero, other);
        }
        return false;
    }

    // The bit that the branch asks for may be one that a shift has just moved into the carry.
    void useShiftedBit(Code shift, Value value, BlockId clear, BlockId set) {
        const auto last = std::find_if(block.ops.rbegin(), block.ops.rend(), clobbersCarry);
        if (last == block.ops.rend() || last->code != shift || last->a != value || last->carryOut != kNone ||
            !carrySurvives(block, *last))
            return;
        last->carryOut = routine.add({.kind = Kind::Carry});
        branchByCarry(last->carryOut, clear, set);
    }

    void branchByCarry(Value carry, BlockId clear, BlockId set) {
        exit() = {.code = Code::BranchCarry, .carryIn = carry, .span = exit().span};
        block.setTargets({clear, set});
    }

    Routine& routine;
    Block& block;
    const std::vector<uint32_t>& uses;
};

// The low bytes of a comparison are fetched only when the high ones have not decided it.
void sinkIntoComparison(Routine& routine, Block& block, Block& next, const std::vector<uint32_t>& uses) {
    std::vector<Value> wanted;
    for (const Op& op : next.ops) forEachUse(routine, op, [&](Value value) { wanted.push_back(value); });
    for (auto op = block.ops.rbegin() + 1; op != block.ops.rend() && !hasEffects(routine, *op); ++op) {
        if (op->carryIn != kNone || op->carryOut != kNone || !routine.isVariable(op->result) || uses[op->result] != 1 ||
            std::ranges::count(wanted, op->result) == 0)
            continue;
        forEachUse(routine, *op, [&](Value value) { wanted.push_back(value); });
        next.ops.insert(next.ops.begin(), *op);
        op->code = Code::Removed;
    }
    sweep(block);
}

}  // namespace

void removeDeadCode(Routine& routine) {
    const std::vector<bool> needed = findNeeded(routine);
    for (Block& block : routine.blocks) {
        for (Op& op : block.ops) dropUnneededResults(routine, op, needed);
        sweep(block);
        size_t number = 0;
        if (!block.arguments.empty())
            std::erase_if(block.arguments,
                          [&](Value) { return !needed[routine.blocks[block.successors[0]].parameters[number++]]; });
    }
    for (Block& block : routine.blocks) std::erase_if(block.parameters, [&](Value value) { return !needed[value]; });
}

void clean(Routine& routine) {
    tidyBlocks(routine);
    propagateCopies(routine);
    removeDeadCode(routine);
    tidyBlocks(routine);
    std::vector<uint32_t> uses = countUses(routine);
    for (Block& block : routine.blocks) {
        if (block.ops.empty()) continue;
        BranchImprover(routine, block, uses).run();
        sweep(block);
    }
    removeDeadCode(routine);
    uses = countUses(routine);
    const auto predecessors = findPredecessors(routine);
    for (Block& block : routine.blocks)
        for (const BlockId next : block.successors)
            if (routine.blocks[next].continuesComparison && predecessors[next].size() == 1)
                sinkIntoComparison(routine, block, routine.blocks[next], uses);
}

}  // namespace poly8::mos6502
