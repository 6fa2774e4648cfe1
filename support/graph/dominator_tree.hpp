// Dominators, by Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". One node dominates another if every
// path from a root to the other passes through it. See node.hpp for how a graph is given.
//
// A graph may have several roots, as a routine has when assembly jumps to a label inside it. The tree is then a forest.
// Each root has no parent, and neither has a node that two roots reach by separate paths.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "support/graph/node.hpp"

namespace poly8::graph {

template <typename Node>
class DominatorTree {
public:
    // `order` has the reachable nodes in reverse postorder, either of the whole graph or of one root after another.
    // Edges from other nodes are ignored. `isRoot` tells the nodes at which control may arrive from outside the graph.
    template <typename Predecessors, typename IsRoot>
    DominatorTree(size_t nodeCount, std::vector<Node> order, Predecessors predecessorsOf, IsRoot isRoot)
        : nodes(std::move(order)),
          positions(nodeCount, kUnreachable),
          parents(nodeCount, kNoNode<Node>),
          preorder(nodeCount, kUnreachable),
          subtreeSizes(nodeCount, 0) {
        for (uint32_t at = 0; at < nodes.size(); ++at) positions[indexOf(nodes[at])] = at;
        findParents(predecessorsOf, isRoot);
        numberSubtrees();
    }

    size_t nodeCount() const { return positions.size(); }
    const std::vector<Node>& order() const { return nodes; }
    uint32_t position(Node node) const { return positions[indexOf(node)]; }  // in order()

    // False for a node that is unreachable, or newer than the tree.
    bool knows(Node node) const { return indexOf(node) < positions.size() && position(node) != kUnreachable; }

    // The immediate dominator, or kNoNode.
    Node parent(Node node) const { return parents[indexOf(node)]; }

    // A reachable node dominates itself. An unreachable one neither dominates nor is dominated.
    bool dominates(Node above, Node below) const {
        // A subtree has consecutive preorder numbers. The unsigned difference tests both ends of them at once.
        return preorder[indexOf(below)] - preorder[indexOf(above)] < subtreeSizes[indexOf(above)];
    }

    // The nearest node that dominates both, or kNoNode.
    Node common(Node first, Node second) const {
        // A dominator comes earlier in the order, so the later of the two cannot be the answer.
        while (first != second) {
            if (first == kNoNode<Node> || second == kNoNode<Node>) return kNoNode<Node>;
            if (position(first) > position(second))
                first = parent(first);
            else
                second = parent(second);
        }
        return first;
    }

private:
    static constexpr uint32_t kUnreachable = UINT32_MAX;

    // More predecessors than this are sorted, latest first. In that order they climb the tree once between them, where
    // the arms of a long `else if` chain would otherwise each climb all of it. The result is the same in any order.
    static constexpr size_t kMostUnsortedPredecessors = 8;

    // A node's parent is the nearest common dominator of its predecessors. The first pass can use only forward edges,
    // since the sources of the others have no parents yet. If there are others, passes repeat until nothing changes.
    template <typename Predecessors, typename IsRoot>
    void findParents(Predecessors predecessorsOf, IsRoot isRoot) {
        std::vector<Node> sources;
        bool needsAnotherPass = false;
        for (const Node node : nodes) {
            if (isRoot(node)) continue;
            sources.clear();
            for (const Node from : predecessorsOf(node)) {
                if (!knows(from)) continue;
                if (position(from) < position(node))
                    sources.push_back(from);
                else
                    needsAnotherPass = true;
            }
            parents[indexOf(node)] = commonOfAll(sources);
        }

        while (needsAnotherPass) {
            needsAnotherPass = false;
            for (const Node node : nodes) {
                // A parent only ever moves up the tree, so a node that has none is finished.
                if (parent(node) == kNoNode<Node>) continue;
                sources.clear();
                for (const Node from : predecessorsOf(node))
                    if (knows(from)) sources.push_back(from);

                const Node found = commonOfAll(sources);
                needsAnotherPass |= found != parent(node);
                parents[indexOf(node)] = found;
            }
        }
    }

    Node commonOfAll(std::vector<Node>& sources) const {
        if (sources.empty()) return kNoNode<Node>;
        if (sources.size() > kMostUnsortedPredecessors)
            std::ranges::sort(sources, std::greater{}, [&](Node from) { return position(from); });

        Node found = sources.front();
        for (const Node from : sources) found = common(found, from);
        return found;
    }

    // Numbers the tree in preorder without walking it. A parent comes before its children in `nodes`, so sizes can be
    // summed backwards, and numbers handed out forwards.
    void numberSubtrees() {
        for (size_t at = nodes.size(); at-- > 0;) {
            const Node node = nodes[at];
            ++subtreeSizes[indexOf(node)];
            if (parent(node) != kNoNode<Node>) subtreeSizes[indexOf(parent(node))] += subtreeSizes[indexOf(node)];
        }

        std::vector<uint32_t> nextForChild(nodeCount());
        uint32_t nextForRoot = 0;
        for (const Node node : nodes) {
            uint32_t& next = parent(node) == kNoNode<Node> ? nextForRoot : nextForChild[indexOf(parent(node))];
            preorder[indexOf(node)] = next;
            nextForChild[indexOf(node)] = next + 1;
            next += subtreeSizes[indexOf(node)];
        }
    }

    std::vector<Node> nodes;

    // By node.
    std::vector<uint32_t> positions;
    std::vector<Node> parents;
    std::vector<uint32_t> preorder;
    std::vector<uint32_t> subtreeSizes;
};

}  // namespace poly8::graph
