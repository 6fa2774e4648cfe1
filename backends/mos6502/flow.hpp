// The shape of a control flow graph: order, dominators, loops, and a guess at how often each part runs.
#pragma once

#include <vector>

#include "backends/mos6502/routine.hpp"

namespace poly8::mos6502 {

struct FlowNode {
    // Given.
    std::vector<BlockId> successors;
    std::vector<float> odds;  // of each successor, on any scale; empty for even odds
    float trips = 0;
    bool isRoot = false;

    // Found.
    std::vector<BlockId> predecessors;
    std::vector<float> leaving;  // how often each edge is taken
    float frequency = 0;         // for one run of the entry
    uint32_t rank = UINT32_MAX;  // its place in Flow::order
    BlockId loop = kNoBlock;     // the header of the innermost loop around it, which may be itself
    BlockId outer = kNoBlock;    // for a header: that of the next loop out
    uint32_t depth = 0;
    uint32_t enter = 0;  // in a walk of the dominator tree
    uint32_t leave = 0;
};

struct Flow {
    explicit Flow(std::vector<FlowNode> graph);
    explicit Flow(const Routine& routine);

    std::vector<FlowNode> nodes;
    std::vector<BlockId> order;  // the reachable blocks, in reverse postorder

    const FlowNode& operator[](BlockId id) const { return nodes[id]; }
    bool dominates(BlockId first, BlockId second) const {
        return nodes[first].enter <= nodes[second].enter && nodes[second].leave <= nodes[first].leave;
    }
    bool inLoop(BlockId block, BlockId header) const;
};

}  // namespace poly8::mos6502
