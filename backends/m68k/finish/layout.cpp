// Orders blocks by chaining them along the edges that matter most (Pettis and Hansen). A conditional branch costs about
// the same either way, so an edge matters by the `bra` that falling through it saves.
#include <algorithm>
#include <numeric>

#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr uint32_t kMostCopiedBytes = 24;
constexpr double kLeastRunsPerByte = 0.25;  // of a jump, for a copy to replace it

struct Edge {
    uint32_t from;
    uint32_t to;
    double weight;
};

// Reverse postorder, in which a branch's more frequent way comes first.
std::vector<uint32_t> naturalOrder(const Routine& routine) {
    std::vector<uint32_t> order;
    std::vector<bool> seen(routine.blocks.size());
    std::vector<std::pair<uint32_t, bool>> pending{{0, false}};
    while (!pending.empty()) {
        const auto [block, isFinished] = pending.back();
        pending.pop_back();
        if (isFinished) order.push_back(block);
        if (isFinished || seen[block]) continue;
        seen[block] = true;
        pending.emplace_back(block, true);
        std::vector<uint32_t> successors = routine.blocks[block].successors;
        std::ranges::stable_sort(successors, std::greater(),
                                 [&](uint32_t next) { return routine.blocks[next].frequency; });
        for (const uint32_t next : successors) pending.emplace_back(next, false);
    }
    std::ranges::reverse(order);
    return order;
}

std::vector<Edge> findEdges(const Routine& routine, const std::vector<uint32_t>& order) {
    std::vector<uint32_t> positions(routine.blocks.size());
    for (uint32_t at = 0; at < order.size(); ++at) positions[order[at]] = at;
    std::vector<Edge> edges;
    for (const uint32_t from : order) {
        const Block& block = routine.blocks[from];
        const Mnemonic last = block.steps.back().mnemonic;
        if (last != Bra && last != Bcc && last != Dbcc) continue;
        double saved = block.frequency;
        if (last != Bra)
            saved = std::min({saved / 2, routine.blocks[block.successors[0]].frequency,
                              routine.blocks[block.successors[1]].frequency});
        for (size_t way = last == Dbcc ? 1 : 0; way < block.successors.size(); ++way) {
            const uint32_t to = block.successors[way];
            const bool goesBack = positions[to] <= positions[from];
            const double weight = routine.costs.favourSize() ? (last == Bcc ? 1 : 1.5) : saved;
            edges.push_back({from, to,
                             weight * (goesBack ? (last == Bra ? 0.99 : 0.5) : 1) *
                                 (1 + 0.001 * (positions[to] == positions[from] + 1))});
        }
    }
    std::ranges::stable_sort(edges, std::greater(), &Edge::weight);
    return edges;
}

std::vector<uint32_t> chainBlocks(const Routine& routine) {
    const std::vector<uint32_t> natural = naturalOrder(routine);
    std::vector<uint32_t> next(routine.blocks.size(), kNone);
    std::vector<uint32_t> previous = next;
    std::vector<uint32_t> otherEnd(routine.blocks.size());  // of the chain that a block begins or ends
    std::iota(otherEnd.begin(), otherEnd.end(), 0);
    for (const Edge& edge : findEdges(routine, natural)) {
        if (next[edge.from] != kNone || previous[edge.to] != kNone || edge.to == 0 || otherEnd[edge.from] == edge.to)
            continue;
        next[edge.from] = edge.to;
        previous[edge.to] = edge.from;
        const auto [first, last] = std::pair(otherEnd[edge.from], otherEnd[edge.to]);
        otherEnd[first] = last;
        otherEnd[last] = first;
    }
    std::vector<uint32_t> order;
    for (const uint32_t first : natural)
        if (previous[first] == kNone)
            for (uint32_t block = first; block != kNone; block = next[block]) order.push_back(block);
    return order;
}

// Only a block that ends in a jump or a return, or in a branch with a way to `following`, saves the jump to it.
bool copyInPlaceOfJump(Routine& routine, Block& block, uint32_t following) {
    const Block& target = routine.blocks[block.successors[0]];
    uint32_t bytes = 0;
    for (const Step& step : target.steps) bytes += step.mnemonic == Jsr ? kMostCopiedBytes + 1 : priceOf(step)->bytes;
    const Mnemonic last = target.steps.back().mnemonic;
    if (last == Jmp) bytes += 2 * static_cast<uint32_t>(target.successors.size());
    if (&target == &block || last == Bra || last == Nop ||
        bytes > (routine.costs.favourSize()
                     ? 2
                     : std::min<double>(kMostCopiedBytes, 2 + block.frequency / kLeastRunsPerByte)))
        return false;
    // At worst a branch and a jump then do what the jump and the branch did.
    if (last != Rts && last != Jmp && routine.costs.favourSize() &&
        std::ranges::count(target.successors, following) == 0)
        return false;
    block.steps.pop_back();
    block.steps.insert(block.steps.end(), target.steps.begin(), target.steps.end());
    block.successors = std::vector(target.successors);
    return true;
}

}  // namespace

std::vector<uint32_t> layOutBlocks(Routine& routine) {
    std::vector<uint32_t> order;
    if (routine.pinned) {
        for (uint32_t block = 0; block < routine.blocks.size(); ++block)
            if (!routine.blocks[block].steps.empty()) order.push_back(block);
        return order;
    }
    order = chainBlocks(routine);
    bool copied = false;
    for (size_t at = 0; at < order.size(); ++at) {
        Block& block = routine.blocks[order[at]];
        const uint32_t following = at + 1 < order.size() ? order[at + 1] : kNone;
        if (block.steps.back().mnemonic == Bra && block.successors[0] != following)
            copied |= copyInPlaceOfJump(routine, block, following);
    }
    if (!copied) return order;
    simplifyBranches(routine);
    return chainBlocks(routine);
}

}  // namespace poly8::m68k
