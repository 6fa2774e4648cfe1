// Dominators follow Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". A pinned function may have
// several entry points; each is a root of the tree, as is a block that two of them reach by separate ways.
#include "backends/analysis/function/control_flow.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"

namespace poly8::analysis {
namespace {

constexpr size_t kFewPredecessors = 8;

// Appends the unseen blocks that `root` reaches. Successors are tried last first, so the first comes first.
void appendReversePostorder(const Function& function, BlockId root, std::vector<uint8_t>& seen,
                            std::vector<BlockId>& order) {
    const size_t first = order.size();
    std::vector<std::pair<BlockId, size_t>> path{{root, function[root].successors.size()}};
    path.reserve(function.blocks.size());
    seen[index(root)] = 1;
    while (!path.empty()) {
        auto& [block, left] = path.back();
        if (left == 0) {
            order.push_back(block);
            path.pop_back();
            continue;
        }
        const BlockId next = function[block].successors[--left];
        if (std::exchange(seen[index(next)], 1) == 0) path.emplace_back(next, function[next].successors.size());
    }
    std::reverse(order.begin() + static_cast<ptrdiff_t>(first), order.end());
}

}  // namespace

std::vector<BlockId> reversePostorder(const Function& function) {
    std::vector<BlockId> order;
    if (function.blocks.empty()) return order;
    order.reserve(function.blocks.size());
    std::vector<uint8_t> seen(function.blocks.size());
    appendReversePostorder(function, BlockId::Entry, seen, order);
    if (!function.is(Pinned)) return order;
    const std::vector<BlockId> all = function.blockIds();
    for (const BlockId block : all)
        if (seen[index(block)] == 0 &&
            (function[block].label != SymbolId::None || function[block].predecessors.empty()))
            appendReversePostorder(function, block, seen, order);
    for (const BlockId block : all)
        if (seen[index(block)] == 0) appendReversePostorder(function, block, seen, order);
    return order;
}

bool hasCycle(const Function& function) {
    if (function.blocks.size() == 1) return !function.blocks[0].successors.empty();
    std::vector<bool> passed(function.blocks.size());
    for (const BlockId block : reversePostorder(function)) {
        passed[index(block)] = true;
        for (const BlockId next : function[block].successors)
            if (passed[index(next)]) return true;
    }
    return false;
}

std::vector<bool> blocksAfter(const Function& function, BlockId first) {
    std::vector<bool> follows(function.blocks.size());
    for (std::vector<BlockId> open = function[first].successors; !open.empty();) {
        const BlockId block = open.back();
        open.pop_back();
        if (follows[index(block)]) continue;
        follows[index(block)] = true;
        open.insert(open.end(), function[block].successors.begin(), function[block].successors.end());
    }
    return follows;
}

bool splitCriticalEdges(Function& function) {
    bool changed = false;
    for (const BlockId block : function.blockIds()) {
        if (function[block].predecessors.size() < 2 || phiCount(function, block) == 0) continue;
        for (const BlockId from : std::vector(function[block].predecessors)) {
            if (function[from].successors.size() < 2) continue;
            splitEdge(function, from, block);
            changed = true;
        }
    }
    return changed;
}

Dominators::Dominators(const Function& function)
    : blocks(reversePostorder(function)),
      positions(function.blocks.size(), UINT32_MAX),
      parents(function.blocks.size(), BlockId::None),
      entered(function.blocks.size(), UINT32_MAX),
      sizes(function.blocks.size(), 0) {
    for (size_t at = 0; at < blocks.size(); ++at) positions[index(blocks[at])] = static_cast<uint32_t>(at);
    // Taken in this order, many predecessors climb the tree once between them.
    std::vector<BlockId> sorted;
    const auto deepestFirst = [&](const std::vector<BlockId>& sources) -> const std::vector<BlockId>& {
        if (sources.size() <= kFewPredecessors) return sources;
        sorted = sources;
        std::ranges::sort(sorted, std::greater{}, [&](BlockId from) { return position(from); });
        return sorted;
    };
    for (bool changed = true, first = true; changed; first = false) {
        changed = false;
        for (const BlockId block : blocks) {
            if (function[block].label != SymbolId::None || (!first && parent(block) == BlockId::None)) continue;
            BlockId found = BlockId::None;
            bool any = false;
            for (const BlockId from : deepestFirst(function[block].predecessors)) {
                if (!knows(from)) continue;
                if (first && position(from) >= position(block)) {
                    changed = true;
                    continue;
                }
                found = any ? common(found, from) : from;
                any = true;
            }
            if (found != BlockId::None && position(found) >= position(block)) found = BlockId::None;
            changed |= std::exchange(parents[index(block)], found) != found && !first;
        }
    }
    for (size_t at = blocks.size(); at-- > 0;) {
        ++sizes[index(blocks[at])];
        if (parent(blocks[at]) != BlockId::None) sizes[index(parent(blocks[at]))] += sizes[index(blocks[at])];
    }
    std::vector<uint32_t> next(function.blocks.size());
    uint32_t nextRoot = 0;
    for (const BlockId block : blocks) {
        uint32_t& counter = parent(block) == BlockId::None ? nextRoot : next[index(parent(block))];
        entered[index(block)] = counter;
        next[index(block)] = counter + 1;
        counter += sizes[index(block)];
    }
}

BlockId Dominators::common(BlockId first, BlockId second) const {
    while (first != second) {
        if (first == BlockId::None || second == BlockId::None) return BlockId::None;
        if (position(first) > position(second))
            first = parent(first);
        else
            second = parent(second);
    }
    return first;
}

}  // namespace poly8::analysis
