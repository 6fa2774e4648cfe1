// The order, the dominators and the loops come from support/graph. What is particular here is the estimate of
// frequencies: static odds for each branch and a trip count for each loop, spread in one pass in reverse postorder.
//
// A *root* is a block at which control may arrive from outside, and is taken to do so once for each call. The
// frequencies only weigh costs, so a wrong guess never makes wrong code.
#include "backends/mos6502/forms/flow_graph.hpp"

#include <algorithm>
#include <utility>

#include "support/graph/loop_forest.hpp"
#include "support/graph/order.hpp"

namespace poly8::mos6502 {
namespace {

using Loops = graph::LoopForest<BlockId>;

// A guess, for a loop whose trip count is not known.
constexpr float kUsualTripCount = 12;

// Frequencies stay between this and its inverse, so that in deep nests their costs neither overflow nor vanish.
constexpr float kMaxFrequency = 1e7F;

// Guesses at the odds that two bytes are equal, where each other successor has the odds 1.
constexpr float kOddsOfEqual = 0.6F;
constexpr float kOddsOfEqualInThreeWays = 0.3F;  // the high bytes of `<`, or a step of a binary search
constexpr float kOddsOfLastCount = 0.06F;        // a counter that has just been stepped seldom hits its limit

// Gives the reverse postorder, and fills in the nodes' ranks and predecessors.
std::vector<BlockId> orderNodes(std::vector<FlowNode>& nodes) {
    const auto successorsOf = [&](BlockId id) -> const std::vector<BlockId>& { return nodes[id].successors; };
    std::vector<uint8_t> seen(nodes.size());
    std::vector<BlockId> order;
    for (BlockId root = 0; root < nodes.size(); ++root)
        if (nodes[root].isRoot && seen[root] == 0) graph::appendPostorder(root, successorsOf, seen, order);
    std::ranges::reverse(order);

    for (uint32_t rank = 0; rank < order.size(); ++rank) {
        const BlockId id = order[rank];
        nodes[id].rank = rank;
        for (const BlockId next : nodes[id].successors) nodes[next].predecessors.push_back(id);
    }
    return order;
}

auto predecessorsIn(const std::vector<FlowNode>& nodes) {
    return [&nodes](BlockId id) -> const std::vector<BlockId>& { return nodes[id].predecessors; };
}

void noteLoops(FlowGraph& flow, const Loops& loops) {
    const auto headerOf = [&](graph::LoopId id) { return id == graph::LoopId::None ? kNoBlock : loops[id].header; };
    for (const BlockId id : flow.order) {
        FlowNode& node = flow.nodes[id];
        node.loop = headerOf(loops.loopOf(id));
        node.loopDepth = loops.depth(id);
        if (node.loop == id) node.outerLoop = headerOf(loops[loops.loopOf(id)].parent);
    }
}

// A header runs its trip count times as often as its loop is entered. The loop is left as often as it is entered,
// evenly by all its exits. The other edges of a block share what remains of its frequency by their odds.
void estimateFrequencies(FlowGraph& flow, const Loops& loops) {
    // An edge that leaves several loops at once counts for the outermost.
    const auto loopLeftBy = [&](BlockId from, BlockId to) {
        const graph::LoopId left = loops.outermostLeft(from, to);
        return left == graph::LoopId::None ? kNoBlock : loops[left].header;
    };

    // By header.
    std::vector<float> exitCounts(flow.nodes.size());
    std::vector<float> entryFrequencies(flow.nodes.size());
    for (const BlockId id : flow.order)
        for (const BlockId next : flow[id].successors)
            if (const BlockId left = loopLeftBy(id, next); left != kNoBlock) ++exitCounts[left];

    for (const BlockId id : flow.order) {
        // All forward edges into the block have been added up by now. The trip count stands for the back edges.
        FlowNode& node = flow.nodes[id];
        if (node.isRoot) node.frequency += 1;
        entryFrequencies[id] = node.frequency;
        if (node.loop == id) node.frequency *= node.tripCount > 0 ? node.tripCount : kUsualTripCount;
        node.frequency = std::clamp(node.frequency, 1 / kMaxFrequency, kMaxFrequency);

        const size_t count = node.successors.size();
        node.odds.resize(count, 1);
        node.edgeFrequencies.resize(count);
        float remaining = node.frequency;
        float oddsOfStaying = 0;
        for (size_t i = 0; i < count; ++i) {
            const BlockId left = loopLeftBy(id, node.successors[i]);
            if (left == kNoBlock) {
                oddsOfStaying += node.odds[i];
                continue;
            }
            // An exit from a rare block cannot take its full share of the loop's exits.
            node.edgeFrequencies[i] =
                std::min(entryFrequencies[left] / exitCounts[left], node.frequency / static_cast<float>(count));
            remaining -= node.edgeFrequencies[i];
        }

        for (size_t i = 0; i < count; ++i) {
            if (node.edgeFrequencies[i] == 0) node.edgeFrequencies[i] = remaining * node.odds[i] / oddsOfStaying;
            if (flow.isForwardEdge(id, node.successors[i]))
                flow.nodes[node.successors[i]].frequency += node.edgeFrequencies[i];
        }
    }
}

// Whether the block steps the value by one, as a byte or as the low byte of a word.
bool isCounter(const Routine& routine, const Block& block, Value value) {
    return routine.isVariable(value) && std::ranges::any_of(block.ops, [&](const Op& op) {
               if (isWordStep(op)) return op.a == value;
               return op.code == Code::Add && op.result == value && isPlusOrMinusOne(op.b);
           });
}

// By successor. Only a test for equality is guessed at: the outcomes of other branches are taken to be even.
std::vector<float> guessOdds(const Routine& routine, const Block& block) {
    if (block.ops.empty() || block.ops.back().code != Code::BranchCompare) return {};
    const uint16_t equal = block.outcomes[kEqual];

    // If "equal" shares its target, the test is `<=` or `>=`.
    if (equal == block.outcomes[kLess] || equal == block.outcomes[kGreater]) return {};

    std::vector<float> odds(block.successors.size(), 1);
    if (block.successors.size() != 2)
        odds[equal] = kOddsOfEqualInThreeWays;
    else
        odds[equal] = isCounter(routine, block, block.ops.back().a) ? kOddsOfLastCount : kOddsOfEqual;
    return odds;
}

std::vector<FlowNode> nodesOf(const Routine& routine) {
    std::vector<FlowNode> nodes;
    nodes.reserve(routine.blocks.size());
    for (const Block& block : routine.blocks)
        nodes.push_back({.successors = block.successors,
                         .odds = guessOdds(routine, block),
                         .tripCount = block.tripCount,
                         .isRoot = block.isRoot});
    return nodes;
}

}  // namespace

FlowGraph::FlowGraph(std::vector<FlowNode> given)
    : nodes(std::move(given)),
      order(orderNodes(nodes)),
      dominators(nodes.size(), order, predecessorsIn(nodes), [&](BlockId id) { return nodes[id].isRoot; }) {
    const Loops loops(dominators, predecessorsIn(nodes));
    noteLoops(*this, loops);
    estimateFrequencies(*this, loops);
}

FlowGraph::FlowGraph(const Routine& routine) : FlowGraph(nodesOf(routine)) {}

bool FlowGraph::isInLoop(BlockId block, BlockId header) const {
    BlockId loop = nodes[block].loop;
    while (loop != kNoBlock && nodes[loop].loopDepth > nodes[header].loopDepth) loop = nodes[loop].outerLoop;
    return loop == header;
}

}  // namespace poly8::mos6502
