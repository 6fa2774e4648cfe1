// The algorithms are those of support/graph. What is particular to the IR is where a function can be entered.
//
// Assembly or another sub may jump into the middle of a Pinned function: to a labelled block, or to a label inside its
// assembly, which no block shows. Any other function is entered only at its first block.
#include "backends/analysis/function/control_flow.hpp"

#include <algorithm>

#include "support/graph/order.hpp"

namespace poly8::analysis {

std::vector<BlockId> reversePostorder(const Function& function) {
    std::vector<BlockId> order;
    if (function.blocks.empty()) return order;
    order.reserve(function.blocks.size());

    // Each entry point's blocks are reversed by themselves, so that those of the real entry stay first.
    std::vector<uint8_t> seen(function.blocks.size());
    const auto successorsOf = [&](BlockId block) -> const std::vector<BlockId>& { return function[block].successors; };
    const auto appendFrom = [&](BlockId root) {
        if (seen[index(root)] != 0) return;
        const ptrdiff_t first = std::ssize(order);
        graph::appendPostorder(root, successorsOf, seen, order);
        std::reverse(order.begin() + first, order.end());
    };

    appendFrom(BlockId::Entry);
    if (!function.is(Pinned)) return order;

    // The evident entry points go next. What is left then is a cycle that only assembly can jump into, or follows one.
    const std::vector<BlockId> all = function.blockIds();
    for (const BlockId block : all)
        if (function[block].label != SymbolId::None || function[block].predecessors.empty()) appendFrom(block);
    for (const BlockId block : all) appendFrom(block);
    return order;
}

bool hasCycle(const Function& function) {
    // A shortcut for the many functions of one block, whose only possible successor is that block itself.
    if (function.blocks.size() == 1) return !function.blocks[0].successors.empty();

    // Every cycle has an edge that goes backwards in the order. So may a jump from another entry point's code into the
    // main one's, and counting that as a cycle errs on the safe side.
    std::vector<bool> passed(function.blocks.size());
    for (const BlockId block : reversePostorder(function)) {
        passed[index(block)] = true;
        for (const BlockId next : function[block].successors)
            if (passed[index(next)]) return true;
    }
    return false;
}

std::vector<bool> blocksAfter(const Function& function, BlockId first) {
    return function.reachedFrom(function[first].successors);
}

// Control may arrive at a labelled block from anywhere, so nothing dominates it, whatever edges lead there.
Dominators::Dominators(const Function& function)
    : DominatorTree(function.blocks.size(), reversePostorder(function), predecessorsIn(function),
                    [&](BlockId block) { return function[block].label != SymbolId::None; }) {}

}  // namespace poly8::analysis
