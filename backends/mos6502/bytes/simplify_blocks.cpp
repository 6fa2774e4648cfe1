// Cleans up the control flow graph: threads jumps through empty blocks, empties the blocks that nothing reaches, and
// joins straight lines of blocks. The splitter makes many such blocks, and coalescing empties those that only had
// copies. Blocks keep their numbers.
//
// A *root* is a block at which control may arrive from outside, so it is never skipped or removed. A *pinned* routine
// is one that has assembly, or labels that other code may jump to. Blocks have parameters in place of phis, and only a
// Jump passes `arguments` to them, so a branch cannot be threaded through a block that has either. A block with no
// operations is a removed one.
#include "backends/mos6502/bytes/passes.hpp"

namespace poly8::mos6502 {
namespace {

// Empty blocks that one edge skips. The limit is there for an endless empty loop, which stays as it is.
constexpr int kMaxHops = 8;

bool isBareJump(const Block& block) {
    return block.ops.size() == 1 && block.ops[0].code == Code::Jump && block.parameters.empty() &&
           block.arguments.empty() && !block.isRoot;
}

void skipBareJumps(const Routine& routine, Block& block) {
    if (std::ranges::none_of(block.successors, [&](BlockId next) { return isBareJump(routine.blocks[next]); })) return;

    std::vector<BlockId> targets = block.targets();
    for (BlockId& target : targets)
        for (int hop = 0; hop < kMaxHops && isBareJump(routine.blocks[target]); ++hop)
            target = routine.blocks[target].successors[0];
    block.setTargets(targets);
}

// For a branch whose outcomes all lead to one block.
void replaceBranchByJump(const Routine& routine, Block& block) {
    const Op branch = block.ops.back();
    block.ops.pop_back();

    // An operand in memory is still read, since it may be a device's register.
    for (const Value operand : {branch.a, branch.b})
        if (routine.isMemory(operand)) block.ops.push_back({.code = Code::Copy, .a = operand, .span = branch.span});

    // The carry that a BranchCarry took has no use any more, and must not seem to wait for one.
    for (Op& op : block.ops)
        if (op.carryOut == branch.carryIn) op.carryOut = kNone;

    block.ops.push_back({.code = Code::Jump, .span = branch.span});
    block.outcomes = {0};
}

// Gives each block's count of ways in: its predecessors, and one more for a root.
std::vector<uint32_t> removeUnreachable(Routine& routine) {
    std::vector<uint32_t> waysIn(routine.blocks.size());
    std::vector<BlockId> work;
    for (BlockId id = 0; id < routine.blocks.size(); ++id) {
        if (!routine.blocks[id].isRoot) continue;
        waysIn[id] = 1;
        work.push_back(id);
    }

    while (!work.empty()) {
        const BlockId id = work.back();
        work.pop_back();
        for (const BlockId next : routine.blocks[id].successors)
            if (waysIn[next]++ == 0) work.push_back(next);
    }

    for (BlockId id = 0; id < routine.blocks.size(); ++id)
        if (waysIn[id] == 0) routine.blocks[id] = {};
    return waysIn;
}

// The block ends in the only Jump to its successor. That one's parameters become copies.
void absorbSuccessor(Routine& routine, Block& block) {
    Block next = std::exchange(routine.blocks[block.successors[0]], {});
    const Span span = block.ops.back().span;
    block.ops.pop_back();

    for (size_t i = 0; i < next.parameters.size(); ++i)
        block.ops.push_back({.code = Code::Copy, .result = next.parameters[i], .a = block.arguments[i], .span = span});
    block.ops.insert(block.ops.end(), next.ops.begin(), next.ops.end());
    block.arguments = std::move(next.arguments);
    block.successors = std::move(next.successors);
    block.outcomes = std::move(next.outcomes);
}

}  // namespace

void simplifyBlocks(Routine& routine) {
    for (Block& block : routine.blocks) {
        skipBareJumps(routine, block);
        if (block.successors.size() == 1 && block.ops.back().code != Code::Jump) replaceBranchByJump(routine, block);
    }
    const std::vector<uint32_t> waysIn = removeUnreachable(routine);

    // Joining could move a block away from its place in the source. A pinned routine must keep that order, since its
    // assembly may fall from one block into the next. Elsewhere a block with one way in is no root, which counts as a
    // way.
    if (routine.isPinned) return;
    for (Block& block : routine.blocks)
        while (!block.ops.empty() && block.ops.back().code == Code::Jump && waysIn[block.successors[0]] == 1)
            absorbSuccessor(routine, block);
}

}  // namespace poly8::mos6502
