// The longest paths through a program's graph, by bytes of stack, in time that is linear in its size.
//
// A cycle that gains weight has no longest path: it is a recursion, or a loop that pushes. One edge of each such cycle
// is chosen as its *feedback edge*, and no path crosses that. So the results hold for one level of each recursion and
// one trip of each loop, and the caller has to deal with the feedback edges.
//
// The cycles that are left gain nothing. Within a strongly connected component, the stack at each node is then a fixed
// number of bytes above that at the component's root. So a component can be treated as one node, which leaves an
// acyclic graph, whose longest paths take one pass in topological order.
#pragma once

#include <cstdint>
#include <vector>

#include "backends/stack/graph.hpp"
#include "support/graph/components.hpp"

namespace poly8::stack {

// In place of a number of bytes: there is no such path. It is far enough from the type's limit to be added to.
constexpr int32_t kNoPath = INT32_MIN / 2;

struct FeedbackEdge {
    EdgeId edge = kNone;
    int32_t cycleBytes = 0;  // what one trip round its cycle adds to the stack: for a recursion, one level
};

// The longest path from each node.
struct Depths {
    std::vector<int32_t> bytes;  // by node: the most that the stack can grow from there on, or kNoPath
    std::vector<EdgeId> via;     // by node: the edge by which that path leaves the node's component, or kNone
};

// The strongly connected components of the graph without some of its edges.
using Components = graph::Components<NodeId>;
Components findComponents(const Graph& graph, const std::vector<bool>& isLeftOut);

class Paths {
public:
    explicit Paths(const Graph& graph);

    const std::vector<FeedbackEdge>& feedbackEdges() const { return feedback; }

    // A path may end at any node, and then adds that node's entry in `finalBytes`. Where that is kNoPath, it may not.
    Depths longestTo(const std::vector<int32_t>& finalBytes) const;

    // By node: the most that the stack has grown on the way there from one of `starts`, or kNoPath.
    std::vector<int32_t> longestFrom(const std::vector<NodeId>& starts) const;

private:
    void addFeedbackEdge(const FeedbackEdge& edge);
    void breakRecursions();
    bool breakCallsWithinComponents();
    void assignOffsets();
    bool staysInComponent(EdgeId edge) const;
    bool leavesComponent(EdgeId edge) const;

    const Graph& graph;
    std::vector<FeedbackEdge> feedback;
    std::vector<bool> isFeedback;  // by edge
    Components components;         // without the feedback edges of recursions
    std::vector<int32_t> offsets;  // by node: how many bytes more the stack holds there than at its component's root
};

}  // namespace poly8::stack
