// Strongly connected components, by Tarjan, "Depth-First Search and Linear Graph Algorithms". Two nodes are in one
// component if each reaches the other: in a call graph, if they are mutually recursive. See node.hpp for how a graph is
// given.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/graph/node.hpp"

namespace poly8::graph {

template <typename Node>
struct Components {
    // The nodes of a component stand together, after all other components that they reach: callees before callers.
    std::vector<Node> order;
    // By node: the member of its component that the search met first, which is the component's last in `order`. It is
    // kNoNode for a node that was not searched.
    std::vector<Node> roots;
};

// The state of the search. findComponents() is the way to use it.
template <typename Node, typename Successors>
class ComponentSearch {
public:
    ComponentSearch(size_t nodeCount, Successors successors)
        : successorsOf(successors), numbers(nodeCount, kUnvisited), lowLinks(nodeCount) {
        found.roots.assign(nodeCount, kNoNode<Node>);
    }

    void searchFrom(Node start) {
        if (numbers[indexOf(start)] == kUnvisited) enter(start);
        while (!path.empty()) {
            Visit& visit = path.back();
            const auto& successors = successorsOf(visit.node);
            if (visit.nextSuccessor == successors.size()) {
                leave();
                continue;
            }

            // A node whose component is complete cannot lead back to the path, so an edge to it does not count.
            const Node next = successors[visit.nextSuccessor++];
            if (numbers[indexOf(next)] == kUnvisited)
                enter(next);
            else if (found.roots[indexOf(next)] == kNoNode<Node>)
                lowerLink(visit.node, numbers[indexOf(next)]);
        }
    }

    Components<Node> take() { return std::move(found); }

private:
    static constexpr uint32_t kUnvisited = UINT32_MAX;

    struct Visit {
        Node node;
        size_t nextSuccessor;
    };

    void lowerLink(Node node, uint32_t number) { lowLinks[indexOf(node)] = std::min(lowLinks[indexOf(node)], number); }

    void enter(Node node) {
        numbers[indexOf(node)] = visited;
        lowLinks[indexOf(node)] = visited;
        ++visited;
        unassigned.push_back(node);
        path.push_back({node, 0});
    }

    void leave() {
        const Node node = path.back().node;
        path.pop_back();
        if (!path.empty()) lowerLink(path.back().node, lowLinks[indexOf(node)]);

        // If nothing below the node leads back above it, it and all unassigned nodes entered since are a component.
        if (lowLinks[indexOf(node)] != numbers[indexOf(node)]) return;
        while (found.roots[indexOf(node)] == kNoNode<Node>) {
            found.roots[indexOf(unassigned.back())] = node;
            found.order.push_back(unassigned.back());
            unassigned.pop_back();
        }
    }

    Successors successorsOf;
    Components<Node> found;
    uint32_t visited = 0;
    std::vector<uint32_t> numbers;   // by node: how many were entered before it
    std::vector<uint32_t> lowLinks;  // by node: the lowest number of an unassigned node that it is known to reach
    std::vector<Node> unassigned;    // entered, but in no component yet
    std::vector<Visit> path;         // from the start of the search to the node in hand
};

// The components that `starts` reach. The starts, and each node's successors, are searched first to last.
template <typename Node, typename Successors>
Components<Node> findComponents(size_t nodeCount, const std::vector<Node>& starts, Successors successorsOf) {
    ComponentSearch<Node, Successors> search(nodeCount, successorsOf);
    for (const Node start : starts) search.searchFrom(start);
    return search.take();
}

// The components of the whole graph.
template <typename Node, typename Successors>
Components<Node> findComponents(size_t nodeCount, Successors successorsOf) {
    ComponentSearch<Node, Successors> search(nodeCount, successorsOf);
    for (uint32_t start = 0; start < nodeCount; ++start) search.searchFrom(static_cast<Node>(start));
    return search.take();
}

}  // namespace poly8::graph
