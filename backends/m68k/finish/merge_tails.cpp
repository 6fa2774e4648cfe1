// Tail merging (cross-jumping), for size. Blocks that go to the same successors and end in the same steps share one
// copy of those:
//
//     a: moveq #1,d0                 a: moveq #1,d0
//        move.w d0,x; rts     ->        bra t
//     b: moveq #2,d0                 b: moveq #2,d0
//        move.w d0,x; rts            t: move.w d0,x; rts
//
// The layout lets one of the two fall into the shared block, so the gain is the tail's bytes less one bra. It runs with
// real registers, where steps that look alike do the same.
//
// A step is one instruction. A Transfer records what a call or a return reads, gives and clobbers. The pass is not run
// on a routine that assembly may jump into, so no block has a label that the shared copy would repeat.
#include <algorithm>
#include <map>

#include "backends/m68k/form/translate.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// How many earlier blocks with the same successors a block is compared with, so that the time stays linear. Further
// ones can still share with those, but not with each other.
constexpr size_t kMostCandidates = 24;

constexpr uint32_t kBytesOfJump = 2;

// Source positions may differ: the shared copy keeps those of the first block.
bool areSame(const Routine& routine, const Step& first, const Step& second) {
    // A difference in a field that means nothing, such as the size of a bra, only loses a chance to share.
    const auto fields = [](const Step& step) {
        return std::tie(step.mnemonic, step.size, step.source, step.target, step.condition);
    };
    if (fields(first) != fields(second)) return false;
    if (first.transfer == kNone || second.transfer == kNone) return first.transfer == second.transfer;

    // Assembly is never shared: nothing is known of its length, or of how it uses its own address.
    const Transfer& one = routine.transfers[first.transfer];
    const Transfer& other = routine.transfers[second.transfer];
    if (!one.assembly.empty() || !other.assembly.empty()) return false;
    return one.reads == other.reads && one.gives == other.gives && one.clobbers == other.clobbers;
}

// How many steps at the end of both blocks are worth sharing, the terminator among them. 0 if none are.
size_t sharedLength(const Routine& routine, const Block& first, const Block& second) {
    size_t count = 0;
    uint32_t bytes = 0;
    while (count < std::min(first.steps.size(), second.steps.size())) {
        const Step& step = first.steps.rbegin()[static_cast<ptrdiff_t>(count)];
        if (!areSame(routine, step, second.steps.rbegin()[static_cast<ptrdiff_t>(count)])) break;

        bytes += priceOf(step).value_or(Price{}).bytes;
        ++count;
    }

    // Two blocks of a bare rts need no new jump, since the branches to them are threaded to the shared one.
    const bool areBareReturns = first.endsIn(Rts) && count == first.steps.size() && count == second.steps.size();
    return bytes > kBytesOfJump || areBareReturns ? count : 0;
}

// Moves the last `count` steps of both blocks into a new one, and gives its number.
uint32_t shareTail(Routine& routine, uint32_t first, uint32_t second, size_t count) {
    const auto shared = static_cast<uint32_t>(routine.blocks.size());
    Block tail = routine.blocks[first];
    tail.steps.erase(tail.steps.begin(), tail.steps.end() - static_cast<ptrdiff_t>(count));

    for (const uint32_t number : {first, second}) {
        Block& block = routine.blocks[number];
        block.steps.resize(block.steps.size() - count);
        block.steps.push_back({.mnemonic = Bra, .span = tail.steps[0].span});
        block.successors = {shared};
    }
    routine.blocks.push_back(std::move(tail));
    return shared;
}

// Shares the block's tail with the first candidate that has one in common. The shared block then takes that candidate's
// place, so that later blocks can join it.
bool shareWithAny(Routine& routine, uint32_t block, std::vector<uint32_t>& candidates) {
    for (uint32_t& candidate : candidates) {
        const size_t count = sharedLength(routine, routine.blocks[candidate], routine.blocks[block]);
        if (count == 0) continue;

        candidate = shareTail(routine, candidate, block, count);
        return true;
    }
    return false;
}

}  // namespace

void mergeTails(Routine& routine) {
    std::map<std::vector<uint32_t>, std::vector<uint32_t>> candidatesBySuccessors;
    const size_t originalCount = routine.blocks.size();
    for (uint32_t block = 0; block < originalCount; ++block) {
        if (routine.blocks[block].isRemoved()) continue;

        std::vector<uint32_t>& candidates = candidatesBySuccessors[routine.blocks[block].successors];
        if (!shareWithAny(routine, block, candidates) && candidates.size() < kMostCandidates)
            candidates.push_back(block);
    }
}

}  // namespace poly8::m68k
