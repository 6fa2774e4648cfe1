// Natural loops and their nesting. See node.hpp for how a graph is given.
//
// An edge whose target dominates its source is a back edge. Its target is a loop's header, and its source a latch. The
// loop is the header and every node that reaches a latch without passing the header. Back edges with one header make
// one loop. A cycle with two ways in (an irreducible one) has no back edge, and so is not a loop.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "support/graph/dominator_tree.hpp"

namespace poly8::graph {

enum class LoopId : uint32_t { None = UINT32_MAX };

template <typename Node>
struct NaturalLoop {
    LoopId id = LoopId::None;
    Node header = kNoNode<Node>;
    LoopId parent = LoopId::None;  // the next loop out
    uint32_t depth = 1;            // 1 for a loop that is inside no other
    bool innermost = true;
    std::vector<Node> latches;  // in the order of the header's predecessors
};

// `Loop` may be a struct that derives from NaturalLoop, for a user who keeps more facts about each loop.
template <typename Node, typename Loop = NaturalLoop<Node>>
class LoopForest {
public:
    template <typename Predecessors>
    LoopForest(const DominatorTree<Node>& dominators, Predecessors predecessorsOf)
        : innermostLoops(dominators.nodeCount(), LoopId::None) {
        findHeaders(dominators, predecessorsOf);

        // Inner loops go first, so that each node is claimed by its innermost loop.
        std::vector<LoopId> outermostSoFar(loops.size());
        for (size_t at = loops.size(); at-- > 0;) findBody(loops[at], dominators, predecessorsOf, outermostSoFar);

        for (Loop& loop : loops)
            if (loop.parent != LoopId::None) loop.depth = (*this)[loop.parent].depth + 1;
    }

    // In the order of their headers, so each comes before the loops inside it.
    const std::vector<Loop>& all() const { return loops; }
    const Loop& operator[](LoopId id) const { return loops[indexOf(id)]; }

    // The innermost loop around the node. kNoNode, and nodes that are newer than the forest, are in no loop.
    LoopId loopOf(Node node) const {
        return indexOf(node) < innermostLoops.size() ? innermostLoops[indexOf(node)] : LoopId::None;
    }
    uint32_t depth(Node node) const { return loopOf(node) == LoopId::None ? 0 : (*this)[loopOf(node)].depth; }
    bool isHeader(Node node) const { return loopOf(node) != LoopId::None && (*this)[loopOf(node)].header == node; }

    // The nodes of inner loops count.
    bool contains(const Loop& loop, Node node) const {
        LoopId id = loopOf(node);
        while (id != LoopId::None && (*this)[id].depth > loop.depth) id = (*this)[id].parent;
        return id == loop.id;
    }

    // The outermost loop that the edge leaves, or None.
    LoopId outermostLeft(Node from, Node to) const {
        LoopId left = LoopId::None;
        for (LoopId id = loopOf(from); id != LoopId::None && !contains((*this)[id], to); id = (*this)[id].parent)
            left = id;
        return left;
    }

protected:
    std::vector<Loop> loops;

private:
    template <typename Predecessors>
    void findHeaders(const DominatorTree<Node>& dominators, Predecessors predecessorsOf) {
        for (const Node node : dominators.order()) {
            std::vector<Node> latches;
            for (const Node from : predecessorsOf(node))
                if (dominators.dominates(node, from)) latches.push_back(from);
            if (latches.empty()) continue;

            Loop& loop = loops.emplace_back();
            loop.id = static_cast<LoopId>(loops.size() - 1);
            loop.header = node;
            loop.latches = std::move(latches);
        }
    }

    // Walks back from the latches to the header. A nest of inner loops is known already, and is crossed in one step, to
    // its header. `outermostSoFar` leads from a loop to the outermost one found around it, as in union-find.
    template <typename Predecessors>
    void findBody(Loop& loop, const DominatorTree<Node>& dominators, Predecessors predecessorsOf,
                  std::vector<LoopId>& outermostSoFar) {
        // Claiming the header first stops the walk there.
        innermostLoops[indexOf(loop.header)] = loop.id;
        outermostSoFar[indexOf(loop.id)] = loop.id;

        std::vector<Node> pending = loop.latches;
        while (!pending.empty()) {
            Node node = pending.back();
            pending.pop_back();
            if (!dominators.dominates(loop.header, node)) continue;  // an unreachable predecessor

            const LoopId claimedBy = loopOf(node);
            if (claimedBy == LoopId::None) {
                innermostLoops[indexOf(node)] = loop.id;
            } else {
                LoopId nest = claimedBy;
                while (outermostSoFar[indexOf(nest)] != nest) nest = outermostSoFar[indexOf(nest)];
                outermostSoFar[indexOf(nest)] = loop.id;
                outermostSoFar[indexOf(claimedBy)] = loop.id;  // shortens the next search
                if (nest == loop.id) continue;                 // this walk has been here before

                loops[indexOf(nest)].parent = loop.id;
                loop.innermost = false;
                node = (*this)[nest].header;
            }

            const auto& predecessors = predecessorsOf(node);
            pending.insert(pending.end(), predecessors.begin(), predecessors.end());
        }
    }

    std::vector<LoopId> innermostLoops;  // by node
};

}  // namespace poly8::graph
