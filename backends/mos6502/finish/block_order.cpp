// Branches reach only 127 bytes, so the order stays close to the program's structure: a block comes after all that
// lead forward to it, and a loop's blocks stand together. Within that, the likelier successor is fallen into.
#include "backends/mos6502/finish/block_order.hpp"

#include <algorithm>

#include "backends/mos6502/flow.hpp"

namespace poly8::mos6502 {
namespace {

std::vector<BlockId> sourceOrder(const std::vector<SelectedBlock>& blocks) {
    std::vector<BlockId> order;
    for (BlockId id = 0; id < blocks.size(); ++id)
        if (blocks[id].exit.code != Code::Removed) order.push_back(id);
    std::ranges::stable_sort(order, {}, [&](BlockId id) { return blocks[id].place; });
    return order;
}

std::vector<FlowNode> graphOf(const std::vector<SelectedBlock>& blocks) {
    std::vector<FlowNode> graph(blocks.size());
    graph[0].isRoot = true;
    for (BlockId id = 0; id < blocks.size(); ++id)
        for (const auto& edge : blocks[id].edges) graph[id].successors.push_back(edge.first);
    return graph;
}

class Orderer {
public:
    explicit Orderer(const std::vector<SelectedBlock>& all) : blocks(all), flow(graphOf(all)), awaited(all.size()) {
        for (const BlockId id : flow.order)
            for (const BlockId next : flow[id].successors) awaited[next] += flow[next].rank > flow[id].rank ? 1 : 0;
    }

    std::vector<BlockId> run() {
        for (nests.push_back({.ready = {0}}); !nests.empty();) {
            if (nests.back().ready.empty()) {
                closeNest();
                continue;
            }
            const BlockId id = nests.back().ready.back();
            nests.back().ready.pop_back();
            if (flow[id].loop == id) nests.push_back({.header = id, .start = order.size()});
            place(id);
        }
        return std::move(order);
    }

private:
    // A loop that is being placed, or the whole routine.
    struct Nest {
        BlockId header = kNoBlock;
        size_t start = 0;
        std::vector<BlockId> ready;  // the next one last
    };

    // Of two successors that are about as likely, the shorter arm comes first, and the branch over it is short.
    void place(BlockId id) {
        order.push_back(id);
        std::vector<std::pair<BlockId, float>> edges = blocks[id].edges;
        std::ranges::stable_sort(edges, {}, [&](const auto& edge) {
            const bool isLikely = edge.second > 0.7F * blocks[id].frequency;
            const bool goesBack = flow[edge.first].successors == std::vector{flow[id].loop};
            return std::tuple(!goesBack, isLikely,
                              static_cast<int64_t>(flow[edge.first].enter) - flow[edge.first].leave);
        });
        for (const auto& [next, frequency] : edges) {
            if (flow[next].rank <= flow[id].rank || --awaited[next] != 0) continue;
            auto nest = nests.rbegin();
            while (nest->header != kNoBlock && !flow.inLoop(next, nest->header)) ++nest;
            nest->ready.push_back(next);
        }
    }

    // A last block that only jumps back moves before the header, and the loop is entered by a jump instead.
    void closeNest() {
        const Nest& nest = nests.back();
        const BlockId last = order.back();
        if (nest.header != kNoBlock && last != nest.header && blocks[last].exit.code == Code::Jump &&
            blocks[last].targets[0] == nest.header) {
            const BlockId before = order[order.size() - 2];
            const auto leaves = [&](BlockId next) { return !flow.inLoop(next, nest.header); };
            if (std::ranges::any_of(flow[before].successors, leaves))
                std::rotate(order.begin() + static_cast<ptrdiff_t>(nest.start), order.end() - 1, order.end());
        }
        nests.pop_back();
    }

    const std::vector<SelectedBlock>& blocks;
    Flow flow;
    std::vector<uint32_t> awaited;  // by block: the forward edges into it from blocks not yet placed
    std::vector<Nest> nests;
    std::vector<BlockId> order;
};

}  // namespace

std::vector<BlockId> orderBlocks(const Routine& routine, const std::vector<SelectedBlock>& blocks) {
    return routine.pinned ? sourceOrder(blocks) : Orderer(blocks).run();
}

}  // namespace poly8::mos6502
