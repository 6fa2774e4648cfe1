// Orders the blocks so that many edges fall through and the other branches are short. A branch reaches only 127 bytes,
// and a longer one costs a jmp as well. So the order stays close to the program's structure, and no cold code is moved
// far away: it is a topological order of the forward edges, in which each loop's blocks stand together. Where that
// leaves a choice, the likelier successor is the one that is fallen into.
//
// Any order is correct, since layout writes whatever jumps it needs. The exception is a *pinned* routine, which has
// assembly or labels that other code may jump to, and keeps the order of its source.
#include "backends/mos6502/finish/block_order.hpp"

#include <algorithm>

#include "backends/mos6502/forms/flow_graph.hpp"

namespace poly8::mos6502 {
namespace {

// An edge with more than this share of its block's frequency is likely. Below it the guessed odds are too close to
// count. A plain test for equality, at 5 to 3, stays below.
constexpr float kLikelyShare = 0.7F;

std::vector<BlockId> sourceOrder(const std::vector<SelectedBlock>& blocks) {
    std::vector<BlockId> order;
    for (BlockId id = 0; id < blocks.size(); ++id)
        if (blocks[id].exit.code != Code::Removed) order.push_back(id);
    std::ranges::stable_sort(order, {}, [&](BlockId id) { return blocks[id].sourceOrder; });
    return order;
}

// The graph is made anew, because selection has added blocks on edges. Its own frequencies are not used. Only a pinned
// routine can be entered anywhere but at its first block.
std::vector<FlowNode> nodesOf(const std::vector<SelectedBlock>& blocks) {
    std::vector<FlowNode> nodes(blocks.size());
    nodes[kEntryBlock].isRoot = true;
    for (BlockId id = 0; id < blocks.size(); ++id)
        for (const SelectedEdge& edge : blocks[id].edges) nodes[id].successors.push_back(edge.target);
    return nodes;
}

class Orderer {
public:
    explicit Orderer(const std::vector<SelectedBlock>& all)
        : blocks(all), flow(nodesOf(all)), awaitedEdges(all.size()), dominatedCounts(all.size(), 1) {
        for (const BlockId id : flow.order)
            for (const BlockId next : flow[id].successors)
                if (flow.isForwardEdge(id, next)) ++awaitedEdges[next];

        // Backwards, each block's count is complete before it is added to its dominator's.
        for (auto id = flow.order.rbegin(); id != flow.order.rend(); ++id)
            if (*id != kEntryBlock) dominatedCounts[flow.dominators.parent(*id)] += dominatedCounts[*id];
    }

    // Only the innermost open loop may place a block, so a loop is finished before anything that follows it.
    std::vector<BlockId> run() {
        openLoops.push_back({.ready = {kEntryBlock}});
        while (!openLoops.empty()) {
            std::vector<BlockId>& ready = openLoops.back().ready;
            if (ready.empty()) {
                rotateLoop(openLoops.back());
                openLoops.pop_back();
                continue;
            }

            const BlockId id = ready.back();
            ready.pop_back();
            if (flow[id].loop == id) openLoops.push_back({.header = id, .start = order.size()});
            order.push_back(id);
            releaseSuccessors(id);
        }
        return std::move(order);
    }

private:
    // A loop that is being placed. The outermost one, with no header, is the whole routine.
    struct OpenLoop {
        BlockId header = kNoBlock;
        size_t start = 0;            // in `order`
        std::vector<BlockId> ready;  // a stack of its blocks whose forward edges all come from placed ones
    };

    // Successors are pushed with the least wanted first. The one to fall into is, in this order of importance:
    // - not one that only goes back to the loop's header, which is best at the loop's end;
    // - a likely one;
    // - the shorter arm, judged by the blocks that it dominates, so that the branch over it is short.
    void releaseSuccessors(BlockId id) {
        std::vector<SelectedEdge> edges = blocks[id].edges;
        std::ranges::stable_sort(edges, {}, [&](const SelectedEdge& edge) {
            const std::vector<BlockId>& onward = flow[edge.target].successors;
            const bool onlyGoesBack = onward.size() == 1 && onward[0] == flow[id].loop;
            const bool isLikely = edge.frequency > kLikelyShare * blocks[id].frequency;
            return std::tuple(!onlyGoesBack, isLikely, -dominatedCounts[edge.target]);
        });

        for (const SelectedEdge& edge : edges) {
            // A block becomes ready with the last forward edge into it.
            if (!flow.isForwardEdge(id, edge.target) || --awaitedEdges[edge.target] != 0) continue;

            // The target of an exit waits in the innermost open loop that it belongs to.
            auto loop = openLoops.rbegin();
            while (loop->header != kNoBlock && !flow.isInLoop(edge.target, loop->header)) ++loop;
            loop->ready.push_back(edge.target);
        }
    }

    // A last block that jumps back moves before the header, and falls into it. The exit test before it is then the
    // loop's end, and branches back. Each round saves a jmp, and entering the loop costs one:
    //
    //     header: ... / beq out / latch: ... / jmp header / out:  ->  jmp header / latch: ... / header: ... / bne latch
    void rotateLoop(const OpenLoop& loop) {
        const BlockId last = order.back();
        if (loop.header == kNoBlock || last == loop.header) return;
        if (blocks[last].exit.code != Code::Jump || blocks[last].targets[0] != loop.header) return;

        // The block before the last will end the loop. If it has no exit it needs the jmp instead, and nothing is
        // gained.
        const BlockId beforeLast = order[order.size() - 2];
        const auto leavesLoop = [&](BlockId next) { return !flow.isInLoop(next, loop.header); };
        if (std::ranges::any_of(flow[beforeLast].successors, leavesLoop))
            std::rotate(order.begin() + static_cast<ptrdiff_t>(loop.start), order.end() - 1, order.end());
    }

    const std::vector<SelectedBlock>& blocks;
    FlowGraph flow;
    std::vector<uint32_t> awaitedEdges;  // by block: the forward edges into it from blocks that are not placed yet
    std::vector<int> dominatedCounts;    // by block, itself included
    std::vector<OpenLoop> openLoops;     // the innermost last
    std::vector<BlockId> order;
};

}  // namespace

std::vector<BlockId> orderBlocks(const Routine& routine, const std::vector<SelectedBlock>& blocks) {
    return routine.isPinned ? sourceOrder(blocks) : Orderer(blocks).run();
}

}  // namespace poly8::mos6502
