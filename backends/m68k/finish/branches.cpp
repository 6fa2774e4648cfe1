// Cleans up control flow, with real registers. Selection put a block on every critical edge, and most of those hold
// nothing but a jump once their copies are gone. Three rewrites follow one another:
//
//     bne a ... a: bra b         ->   bne b          jump threading; saves the bra's 10 cycles
//     a block that nothing reaches is removed
//     a: ...; bra b   b: ...     ->   one block      if only a leads to b, so that the peephole passes see across
//
// A function is pinned if assembly or other subs depend on its insides, and may jump into it. Its blocks where that may
// happen have `hasOutsideEntry`, and count as entries like the first block.
#include <utility>

#include "backends/m68k/passes.hpp"
#include "support/graph/order.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// In jumps. An endless empty loop is a chain without an end, so the walk must stop somewhere. The rest of a longer
// chain stays.
constexpr int kLongestJumpChain = 16;

// A block that is entered from outside does not count, since it could not be removed afterwards.
bool isBareJump(const Block& block) { return block.steps.size() == 1 && block.endsIn(Bra) && !block.hasOutsideEntry; }

void threadJumps(Routine& routine) {
    for (Block& block : routine.blocks) {
        for (uint32_t& next : block.successors)
            for (int hops = 0; hops < kLongestJumpChain && isBareJump(routine.blocks[next]); ++hops)
                next = routine.blocks[next].successors[0];

        // Both ways may now lead to one block. The comparison is then dead, and combine.cpp removes it.
        if (block.endsIn(Bcc) && block.successors[0] == block.successors[1]) {
            block.steps.back() = {.mnemonic = Bra, .span = block.steps.back().span};
            block.successors.pop_back();
        }
    }
}

void removeUnreachable(Routine& routine) {
    const auto successorsOf = [&](uint32_t block) -> const auto& { return routine.blocks[block].successors; };
    std::vector<uint8_t> reached(routine.blocks.size());
    std::vector<uint32_t> order;
    for (uint32_t block = 0; block < routine.blocks.size(); ++block)
        if (routine.isEntry(block) && !reached[block]) graph::appendPostorder(block, successorsOf, reached, order);

    for (uint32_t block = 0; block < routine.blocks.size(); ++block)
        if (!reached[block]) routine.blocks[block] = {};
}

// Joining changes which block a predecessor is, but not how many a block has, so one count serves throughout.
void joinBlocks(Routine& routine) {
    const auto predecessors = routine.predecessors();
    for (uint32_t number = 0; number < routine.blocks.size(); ++number) {
        Block& block = routine.blocks[number];
        while (block.endsIn(Bra)) {
            const uint32_t next = block.successors[0];

            // The entry has the callers as further predecessors, which the lists do not show. No other block has any
            // such, since a pinned routine does not come here.
            if (next == number || next == kEntryBlock || predecessors[next].size() != 1) break;

            const Block absorbed = std::exchange(routine.blocks[next], {});
            block.steps.pop_back();
            block.steps.insert(block.steps.end(), absorbed.steps.begin(), absorbed.steps.end());
            block.successors = absorbed.successors;
        }
    }
}

}  // namespace

void simplifyBranches(Routine& routine) {
    threadJumps(routine);
    removeUnreachable(routine);

    // Joining would move a pinned routine's code out of its order, and lose its labels.
    if (!routine.pinned) joinBlocks(routine);
}

}  // namespace poly8::m68k
