// Depth-first order. See node.hpp for how a graph is given.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "support/graph/node.hpp"

namespace poly8::graph {

// Appends to `order`, in postorder, the nodes that `root` reaches without passing one that is `seen`, and marks them as
// seen. `root` itself must not be seen yet. A graph with several roots takes one call for each.
//
// Successors are visited last first. Reversing the result, which gives reverse postorder, then puts a node's first
// successor before its second: a `then` block comes before its `else` block, as in the source.
template <typename Node, typename Successors>
void appendPostorder(Node root, Successors successorsOf, std::vector<uint8_t>& seen, std::vector<Node>& order) {
    struct Visit {
        Node node;
        size_t successorsLeft;
    };
    std::vector<Visit> path;
    path.reserve(seen.size());
    const auto enter = [&](Node node) {
        seen[indexOf(node)] = 1;
        path.push_back({node, successorsOf(node).size()});
    };

    enter(root);
    while (!path.empty()) {
        Visit& visit = path.back();
        if (visit.successorsLeft == 0) {
            order.push_back(visit.node);
            path.pop_back();
            continue;
        }

        const Node next = successorsOf(visit.node)[--visit.successorsLeft];
        if (seen[indexOf(next)] == 0) enter(next);
    }
}

}  // namespace poly8::graph
