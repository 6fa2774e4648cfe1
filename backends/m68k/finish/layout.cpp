// Block placement: orders the blocks in memory so that control falls through wherever that saves most, and sets
// Routine::order. The method is that of Pettis and Hansen, "Profile guided code positioning": each block starts as a
// chain of its own, and edges, the heaviest first, join the end of one chain to the start of another.
//
// On the 68000 a conditional branch costs about the same whether it is taken or not (10 cycles against 8 or 12). So an
// edge does not weigh how often it runs, but how many runs of a `bra` are saved by falling through it.
//
// Where a jump remains and its target is short, the target is then copied in place of the jump (tail duplication):
//
//     a: ...; bra t                     a: ...; cmp.w d1,d0; bne l        saves the bra's 10 cycles
//     t: cmp.w d1,d0; bne l      ->     t: cmp.w d1,d0; bne l
//
// A function is pinned if assembly or other subs depend on its insides, and may jump into it. A step is one
// instruction, and a block's frequency is its estimated runs for one call. A Bcc or a Dbcc has its target as the first
// successor, and the block after it as the second. A Jmp with successors goes through a table. A Nop ends a block whose
// end is never reached. The order only costs time or bytes: write_code.cpp adds a bra wherever the next block is not
// the right one.
#include <algorithm>
#include <numeric>

#include "backends/m68k/form/translate.hpp"
#include "backends/m68k/passes.hpp"
#include "support/graph/order.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// For size, every jump weighs the same. But a block that ends in a Bcc has two ways to avoid one, so it gives way to a
// block that has only one.
constexpr double kWeightOfBccForSize = 1;
constexpr double kWeightOfOthersForSize = 1.5;

// Falling through a loop's back edge rotates the loop. For a bra that is worth as much as any edge, and the factor only
// breaks ties. A conditional back edge is at the bottom of its loop already, where it costs nothing.
constexpr double kFactorOfBackwardJump = 0.99;
constexpr double kFactorOfBackwardBranch = 0.5;

// It breaks ties in favour of the order that the blocks would have anyway.
constexpr double kBonusForNaturalOrder = 0.001;

// A copy may be as long as the bra that it replaces. For speed it may have more bytes for each run of that bra in one
// call, up to a limit. A longer target keeps its jump.
constexpr uint32_t kBytesOfJump = 2;
constexpr double kCopiedBytesPerRun = 4;
constexpr double kMostCopiedBytes = 24;
constexpr uint32_t kBytesPerTableEntry = 2;

struct Edge {
    uint32_t from;
    uint32_t to;
    double weight;
};

// Reverse postorder, in which the more frequent way of a branch comes first.
std::vector<uint32_t> naturalOrder(const Routine& routine) {
    std::vector<std::vector<uint32_t>> byFrequency;
    for (const Block& block : routine.blocks)
        std::ranges::stable_sort(byFrequency.emplace_back(block.successors), std::greater(),
                                 [&](uint32_t next) { return routine.blocks[next].frequency; });

    std::vector<uint32_t> order;
    std::vector<uint8_t> seen(routine.blocks.size());
    graph::appendPostorder(kEntryBlock, [&](uint32_t block) -> const auto& { return byFrequency[block]; }, seen, order);
    std::ranges::reverse(order);
    return order;
}

// What falling out of the block saves.
double weightOfFallingThrough(const Routine& routine, const Block& block) {
    if (routine.costs.favoursSize()) return block.endsIn(Bcc) ? kWeightOfBccForSize : kWeightOfOthersForSize;
    if (block.endsIn(Bra)) return block.frequency;

    // If neither way falls through, the rarer one gets the bra. It runs at most half as often as the block, and no more
    // often than its target.
    return std::min({block.frequency / 2, routine.blocks[block.successors[0]].frequency,
                     routine.blocks[block.successors[1]].frequency});
}

// The edges that could fall through, the heaviest first.
std::vector<Edge> findEdges(const Routine& routine, const std::vector<uint32_t>& natural) {
    std::vector<uint32_t> positions(routine.blocks.size());
    for (uint32_t at = 0; at < natural.size(); ++at) positions[natural[at]] = at;

    std::vector<Edge> edges;
    for (const uint32_t from : natural) {
        const Block& block = routine.blocks[from];
        if (!block.endsIn(Bra) && !block.endsIn(Bcc) && !block.endsIn(Dbcc)) continue;

        // A Bcc can be inverted, so either way may fall through. A dbra has no inverse, so only its second successor
        // can.
        for (size_t way = block.endsIn(Dbcc) ? 1 : 0; way < block.successors.size(); ++way) {
            const uint32_t to = block.successors[way];
            double weight = weightOfFallingThrough(routine, block);
            if (positions[to] <= positions[from])
                weight *= block.endsIn(Bra) ? kFactorOfBackwardJump : kFactorOfBackwardBranch;
            if (positions[to] == positions[from] + 1) weight *= 1 + kBonusForNaturalOrder;
            edges.push_back({from, to, weight});
        }
    }
    std::ranges::stable_sort(edges, std::greater(), &Edge::weight);
    return edges;
}

std::vector<uint32_t> chainBlocks(const Routine& routine) {
    const std::vector<uint32_t> natural = naturalOrder(routine);

    // The chains are doubly linked lists. `otherEnd` is valid only for a block that starts or ends one, and tells in
    // one look whether an edge would close a chain into a ring.
    std::vector<uint32_t> next(routine.blocks.size(), kNone);
    std::vector<uint32_t> previous(routine.blocks.size(), kNone);
    std::vector<uint32_t> otherEnd(routine.blocks.size());
    std::iota(otherEnd.begin(), otherEnd.end(), 0);

    for (const Edge& edge : findEdges(routine, natural)) {
        const bool joinsEnds = next[edge.from] == kNone && previous[edge.to] == kNone;
        const bool closesRing = otherEnd[edge.from] == edge.to;

        // Nothing may lie before the entry, since the routine's address is that of its first block.
        if (!joinsEnds || closesRing || edge.to == kEntryBlock) continue;

        next[edge.from] = edge.to;
        previous[edge.to] = edge.from;
        const uint32_t head = otherEnd[edge.from];
        const uint32_t tail = otherEnd[edge.to];
        otherEnd[head] = tail;
        otherEnd[tail] = head;
    }

    // The chains follow each other in the natural order of their heads, so the entry's comes first.
    std::vector<uint32_t> order;
    for (const uint32_t head : natural)
        if (previous[head] == kNone)
            for (uint32_t block = head; block != kNone; block = next[block]) order.push_back(block);
    return order;
}

// `block` ends in a bra to `target`, and is followed in memory by another block, `following`.
bool isWorthCopying(const Routine& routine, const Block& block, const Block& target, uint32_t following) {
    // The copy of a block that ends in a bra has a jump all the same, and a dead end is never reached.
    if (&target == &block || target.endsIn(Bra) || target.endsIn(Nop)) return false;

    // A Jsr is a call or pasted assembly. Beside a call the jump hardly shows, and pasted assembly has no known length.
    uint32_t bytes = 0;
    for (const Step& step : target.steps) {
        if (step.mnemonic == Jsr) return false;
        bytes += priceOf(step)->bytes;
    }
    if (target.endsIn(Jmp)) bytes += kBytesPerTableEntry * static_cast<uint32_t>(target.successors.size());

    // If neither way of a copied branch falls through, it needs a bra after it. That is never slower than the jump and
    // the branch were, but it is longer.
    if (!routine.costs.favoursSize())
        return bytes <= std::min(kMostCopiedBytes, kBytesOfJump + kCopiedBytesPerRun * block.frequency);

    const bool needsNoJump =
        target.endsIn(Rts) || target.endsIn(Jmp) || std::ranges::count(target.successors, following) != 0;
    return bytes <= kBytesOfJump && needsNoJump;
}

// True if it copied any block.
bool duplicateTails(Routine& routine, const std::vector<uint32_t>& order) {
    bool anyCopied = false;
    for (size_t at = 0; at < order.size(); ++at) {
        Block& block = routine.blocks[order[at]];
        const uint32_t following = at + 1 < order.size() ? order[at + 1] : kNone;
        if (!block.endsIn(Bra) || block.successors[0] == following) continue;

        const Block& target = routine.blocks[block.successors[0]];
        if (!isWorthCopying(routine, block, target, following)) continue;

        block.steps.pop_back();
        block.steps.insert(block.steps.end(), target.steps.begin(), target.steps.end());
        block.successors = target.successors;
        anyCopied = true;
    }
    return anyCopied;
}

}  // namespace

void layOutBlocks(Routine& routine) {
    // Assembly in a pinned routine may run on into whatever follows it in the source.
    if (routine.pinned) {
        for (uint32_t block = 0; block < routine.blocks.size(); ++block)
            if (!routine.blocks[block].isRemoved()) routine.order.push_back(block);
        return;
    }

    // Only a first layout shows which jumps remain. Copying changes the edges, and may leave a block with one way in or
    // with none, so the blocks are then laid out again.
    routine.order = chainBlocks(routine);
    if (!duplicateTails(routine, routine.order)) return;

    simplifyBranches(routine);
    routine.order = chainBlocks(routine);
}

}  // namespace poly8::m68k
