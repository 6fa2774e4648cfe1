// Cleans up after IR values have been split into bytes. That opens chances which the IR's optimizer could not see: a
// high byte that nothing reads, one that is the same on every way into a loop, a bool that is only a flag. This file
// has copy propagation and the sinking of comparisons' operands, and runs the other steps.
//
// The routine is in SSA form, with block parameters in place of phis, and a Jump passes the block's `arguments` to
// them. A Variable is a virtual register of one byte. A comparison of words is a row of blocks, one for each byte, and
// those after the first are its *continuations*.
#include "backends/mos6502/bytes/passes.hpp"
#include "backends/mos6502/bytes/union_find.hpp"

namespace poly8::mos6502 {
namespace {

// Passes over all block parameters. Replacing one may make another trivial; those that would take more rounds stay.
constexpr int kMaxRounds = 4;

// The one value that the parameter is given besides itself, or kNone if there are several.
Value onlyArgument(const Routine& routine, BlockId id, size_t number, const std::vector<BlockId>& predecessors,
                   UnionFind& equals) {
    const Value parameter = routine.blocks[id].parameters[number];
    Value only = kNone;
    for (const BlockId from : predecessors) {
        const Value argument = equals.find(routine.blocks[from].arguments[number]);
        if (argument == parameter || argument == only) continue;
        if (only != kNone) return kNone;
        only = argument;
    }
    return only;
}

// Replaces the uses of copies, and of trivial phis, by their sources. A phi is trivial if it is only ever given one
// value, or itself. mergeInto(x, y) makes find(x) give y. The copies and parameters are then dead.
void propagateCopies(Routine& routine) {
    // A load is a Copy too, from a Memory value, and stays. So does a copy into half of a pointer, which has an
    // `otherHalf`: it is what puts the byte beside the other half, as (zp),y needs.
    UnionFind equals(routine.values.size());
    for (const Block& block : routine.blocks) {
        for (const Op& op : block.ops) {
            const bool isMove = op.code == Code::Copy && routine.isVariable(op.result) && !routine.isMemory(op.a);
            if (isMove && routine.values[op.result].otherHalf == kNone) equals.mergeInto(op.result, op.a);
        }
    }

    const auto predecessors = findPredecessors(routine);
    bool changed = true;
    for (int round = 0; round < kMaxRounds && changed; ++round) {
        changed = false;
        for (BlockId id = 0; id < routine.blocks.size(); ++id) {
            for (size_t number = 0; number < routine.blocks[id].parameters.size(); ++number) {
                const Value parameter = routine.blocks[id].parameters[number];

                // It was replaced in an earlier round.
                if (!equals.isRepresentative(parameter)) continue;
                const Value only = onlyArgument(routine, id, number, predecessors[id], equals);
                if (only == kNone) continue;
                equals.mergeInto(parameter, only);
                changed = true;
            }
        }
    }

    const auto replace = [&](Value& value) { value = equals.find(value); };
    for (Block& block : routine.blocks) {
        for (Op& op : block.ops) forEachUse(routine, op, replace);
        std::ranges::for_each(block.arguments, replace);
    }
}

// A word is loaded whole, but its second byte is compared only if the first has not decided. So whatever only `next`
// needs moves there. It is then often skipped, and a load can become the operand of the cmp:
//
//     lda p / sta t / lda p+1 / cmp q+1 / bne out / lda t / cmp q  ->  lda p+1 / cmp q+1 / bne out / lda p / cmp q
void sinkIntoContinuation(Routine& routine, Block& block, Block& next, const std::vector<uint32_t>& uses) {
    std::vector<Value> usedInNext;
    const auto noteUses = [&](const Op& op) {
        forEachUse(routine, op, [&](Value value) { usedInNext.push_back(value); });
    };
    std::ranges::for_each(next.ops, noteUses);

    // Backwards from the branch, as far as the first operation with effects, which a load must not pass. Stores, calls
    // and volatile loads have effects. `uses` counts the whole routine, so a result with one use, and that in `next`,
    // is needed on no other path.
    for (auto op = block.ops.rbegin() + 1; op != block.ops.rend() && !hasEffects(routine, *op); ++op) {
        // An operation that takes or gives a Carry must stay with its neighbours, since nothing may clobber the flag
        // between them. One with a literal carry, such as a lone sum or shift, could move, but the test does not tell
        // it apart: it stays, and is computed on both paths.
        const bool involvesCarry = op->carryIn != kNone || op->carryOut != kNone;
        if (involvesCarry || !routine.isVariable(op->result)) continue;
        if (uses[op->result] != 1 || std::ranges::count(usedInNext, op->result) == 0) continue;

        noteUses(*op);
        next.ops.insert(next.ops.begin(), *op);
        op->code = Code::Removed;
    }
    eraseRemoved(block);
}

void sinkIntoContinuations(Routine& routine) {
    const std::vector<uint32_t> uses = countUses(routine);
    const auto predecessors = findPredecessors(routine);
    for (Block& block : routine.blocks)
        for (const BlockId next : block.successors)
            // With a second way in, the moved operation's operands might not be defined there.
            if (routine.blocks[next].continuesComparison && predecessors[next].size() == 1)
                sinkIntoContinuation(routine, block, routine.blocks[next], uses);
}

}  // namespace

void simplify(Routine& routine) {
    // Unreachable blocks go first, so that their arguments do not keep parameters alive.
    simplifyBlocks(routine);
    propagateCopies(routine);
    removeDeadCode(routine);

    // Edges that have lost their arguments need no blocks of their own.
    simplifyBlocks(routine);

    // Both of these look for values with a single use, so dead uses must be gone before each.
    branchOnFlags(routine);
    removeDeadCode(routine);
    sinkIntoContinuations(routine);
}

}  // namespace poly8::mos6502
