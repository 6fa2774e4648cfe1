// The heaviest paths through a program's graph, in time that grows with its size.
//
// A cycle that gains weight has no heaviest path: it is a recursion, or a loop that pushes. One edge of each is
// *opened*, and no path crosses that. What is left are cycles of no weight, in which each node stands at a fixed height
// above the others. So each strongly connected component is handled as one node.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/stack/graph.hpp"
#include "support/graph/components.hpp"

namespace poly8::stack {

struct OpenEdge {
    EdgeId edge = kNone;
    int32_t level = 0;  // what one trip round its cycle adds to the stack
};

struct Depths {
    static constexpr int32_t kUnreached = INT32_MIN / 2;

    std::vector<int32_t> bytes;  // by node: the most that the stack can grow from there on
    std::vector<EdgeId> via;     // by node: the edge by which that path leaves the node's component
};

// The strongly connected components of a graph without its open edges.
using Components = graph::Components<NodeId>;
Components findComponents(const Graph& graph, const std::vector<bool>& isOpen);

class Paths {
public:
    explicit Paths(const Graph& whole);

    const std::vector<OpenEdge>& openEdges() const { return opened; }

    // A path may end at any node, and then adds that node's `uses`. With kUnreached there it may not.
    Depths heaviest(const std::vector<int32_t>& uses) const;

    // By node: the most that the stack has grown on the way there, or kUnreached.
    std::vector<int32_t> highestFrom(const std::vector<NodeId>& starts) const;

private:
    void open(const OpenEdge& edge);
    void openRecursions();
    bool openCallsInComponents();
    void findHeights();
    bool staysInComponent(EdgeId edge) const;

    const Graph& graph;
    std::vector<OpenEdge> opened;
    std::vector<bool> isOpen;  // by edge
    Components components;
    std::vector<int32_t> heights;  // by node
};

}  // namespace poly8::stack
