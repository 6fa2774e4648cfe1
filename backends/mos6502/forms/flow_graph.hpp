// The shape of a routine's control flow: its order, dominators and loops, and an estimate of how often each block and
// each edge runs. Every cost that the generator weighs is multiplied by such a frequency.
#pragma once

#include <vector>

#include "backends/mos6502/forms/routine.hpp"
#include "support/graph/dominator_tree.hpp"

namespace poly8::mos6502 {

struct FlowNode {
    // Given.
    std::vector<BlockId> successors;
    std::vector<float> odds;  // of each successor, on any scale; empty for even odds
    float tripCount = 0;      // of the loop that it heads; 0 if that is not known
    bool isRoot = false;

    // Found, for the blocks that a root reaches.
    std::vector<BlockId> predecessors;
    float frequency = 0;                 // for one call of the routine
    std::vector<float> edgeFrequencies;  // by successor
    uint32_t rank = UINT32_MAX;          // its position in FlowGraph::order
    // A loop is known by its header.
    BlockId loop = kNoBlock;       // the innermost loop around it, which it may head itself
    BlockId outerLoop = kNoBlock;  // for a header: the next loop out
    uint32_t loopDepth = 0;
};

struct FlowGraph {
    explicit FlowGraph(std::vector<FlowNode> given);
    explicit FlowGraph(const Routine& routine);

    std::vector<FlowNode> nodes;  // by block
    std::vector<BlockId> order;   // the reachable blocks, in reverse postorder
    graph::DominatorTree<BlockId> dominators;

    const FlowNode& operator[](BlockId id) const { return nodes[id]; }
    bool dominates(BlockId above, BlockId below) const { return dominators.dominates(above, below); }
    bool isInLoop(BlockId block, BlockId header) const;  // inner loops count
    bool isForwardEdge(BlockId from, BlockId to) const { return nodes[to].rank > nodes[from].rank; }
};

}  // namespace poly8::mos6502
