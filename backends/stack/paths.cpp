// Longest paths in the graph of a program's instructions, whose edges are weighted in bytes of stack.
//
// The constructor chooses the feedback edges, which no path may cross: first one call in each recursion, and then, in
// the strongly connected components that remain, one edge of each loop that pushes. It also gives each node its offset,
// the height of the stack there relative to its component's root. The two queries then make one pass over the
// components, in opposite directions.
//
// A feedback edge is one that is left out so that no cycle gains weight, since such a cycle has no longest path. The
// caller protects each, usually by a guard: a run-time test of the stack pointer.
#include "backends/stack/paths.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace poly8::stack {
namespace {

// A place on the path of a depth-first search. The root has 1, so that 0 can mean none and lie before them all.
using Position = uint32_t;
constexpr Position kNoPosition = 0;
constexpr Position kFinished = UINT32_MAX;  // the node has left the path, and lies after every call that is on it

// A node on that path, with totals for the path up to it, so that a cycle can be judged without walking round it.
struct PathEntry {
    NodeId node = kNone;
    EdgeId nextEdge = kNone;  // the first that is yet to be followed; the path goes on by the one before it
    int32_t bytes = 0;
    Position lastCall = kNoPosition;           // of the latest node that the path leaves by a call
    Position lastGeneratedCall = kNoPosition;  // likewise, but not counting calls in assembly
};

}  // namespace

Components findComponents(const Graph& graph, const std::vector<bool>& isLeftOut) {
    // An edge that is left out is turned back to its own node, where it joins nothing.
    const auto successorsOf = [&](NodeId node) {
        const auto targetOf = [&, node](EdgeId edge) { return isLeftOut[edge] ? node : graph.edges[edge].to; };
        return graph.edgeIdsFrom(node) | std::views::transform(targetOf);
    };
    return poly8::graph::findComponents<NodeId>(graph.size(), successorsOf);
}

Paths::Paths(const Graph& graph) : graph(graph), isFeedback(graph.edges.size()), offsets(graph.size(), kNoPath) {
    breakRecursions();
    components = findComponents(graph, isFeedback);
    if (breakCallsWithinComponents()) components = findComponents(graph, isFeedback);
    assignOffsets();
}

void Paths::addFeedbackEdge(const FeedbackEdge& edge) {
    if (isFeedback[edge.edge]) return;
    isFeedback[edge.edge] = true;
    feedback.push_back(edge);
}

// In a depth-first search, an edge back into the search's own path closes a cycle, which is a recursion if it holds a
// call. Its last call becomes the feedback edge, so that the paths which remain cover one whole level:
//
//   main -> a -> b -> a      breaks at b -> a, and main -> a -> b is measured
//
// But a call in generated code is preferred to a later one in assembly, because only generated code can get a guard.
void Paths::breakRecursions() {
    // The program's starts go first, so that the search enters a recursion where the program does.
    std::vector<NodeId> roots(graph.size());
    std::iota(roots.begin(), roots.end(), 0);
    roots.insert(roots.begin(), graph.starts.begin(), graph.starts.end());

    // The path is kept in a vector, since it can be as long as the program.
    std::vector<PathEntry> path;
    std::vector<Position> positions(graph.size(), kNoPosition);
    const auto entryAt = [&](Position position) -> const PathEntry& { return path[position - 1]; };
    const auto enter = [&](const PathEntry& entry) {
        path.push_back(entry);
        positions[entry.node] = static_cast<Position>(path.size());
    };

    for (const NodeId root : roots) {
        if (positions[root] == kNoPosition) enter({.node = root, .nextEdge = graph.firstEdges[root]});
        while (!path.empty()) {
            PathEntry& current = path.back();
            if (current.nextEdge == graph.firstEdges[current.node + 1]) {
                positions[current.node] = kFinished;
                path.pop_back();
                continue;
            }

            const Edge& edge = graph.edges[current.nextEdge++];
            PathEntry next = current;
            next.node = edge.to;
            next.nextEdge = graph.firstEdges[edge.to];
            next.bytes += edge.bytes;
            if (edge.isCall) next.lastCall = positions[edge.from];
            if (edge.isCall && graph.isGenerated(edge.from)) next.lastGeneratedCall = positions[edge.from];

            if (positions[edge.to] == kNoPosition) {
                enter(next);
                continue;
            }

            // The cycle is the path from the edge's target on. A finished target closes none, and fails this test too.
            const Position cycleStart = positions[edge.to];
            const bool cycleHasCall = next.lastCall >= cycleStart;
            if (!cycleHasCall) continue;

            const Position caller = next.lastGeneratedCall >= cycleStart ? next.lastGeneratedCall : next.lastCall;
            addFeedbackEdge(
                {.edge = entryAt(caller).nextEdge - 1, .cycleBytes = next.bytes - entryAt(cycleStart).bytes});
        }
    }
}

bool Paths::staysInComponent(EdgeId edge) const {
    return !isFeedback[edge] && components.roots[graph.edges[edge].from] == components.roots[graph.edges[edge].to];
}

bool Paths::leavesComponent(EdgeId edge) const { return !isFeedback[edge] && !staysInComponent(edge); }

// The search above misses a recursion whose subs also jump to each other, if it follows the jumps first: the call then
// leads to a finished node. Such a call lies within a component. Its cycle is not at hand, so its own bytes stand for a
// level. True if there was any.
bool Paths::breakCallsWithinComponents() {
    const size_t countBefore = feedback.size();
    for (EdgeId edge = 0; edge < graph.edges.size(); ++edge)
        if (graph.edges[edge].isCall && staysInComponent(edge)) addFeedbackEdge({edge, graph.edges[edge].bytes});
    return feedback.size() != countBefore;
}

// Searches each component from its root. A node takes its offset from the first edge that reaches it.
void Paths::assignOffsets() {
    std::vector<NodeId> worklist;
    for (NodeId root = 0; root < graph.size(); ++root) {
        if (components.roots[root] != root) continue;

        offsets[root] = 0;
        worklist.push_back(root);
        while (!worklist.empty()) {
            const NodeId node = worklist.back();
            worklist.pop_back();
            for (const EdgeId edge : graph.edgeIdsFrom(node)) {
                if (!staysInComponent(edge)) continue;

                const NodeId target = graph.edges[edge].to;
                const int32_t offset = offsets[node] + graph.edges[edge].bytes;
                if (offsets[target] == kNoPath) {
                    offsets[target] = offset;
                    worklist.push_back(target);
                }

                // A later edge that arrives with more on the stack belongs to a loop that pushes. One that arrives
                // with less belongs to a loop that pops, which cannot make a path longer.
                if (offset > offsets[target]) addFeedbackEdge({edge, offset - offsets[target]});
            }
        }
    }
}

// In `components.order` the members of a component stand together, after all the components that they lead to. So the
// depths beyond a component are known by the time that it is reached.
Depths Paths::longestTo(const std::vector<int32_t>& finalBytes) const {
    Depths depths{std::vector(graph.size(), kNoPath), std::vector(graph.size(), kNone)};
    const std::span<const NodeId> order = components.order;
    for (size_t first = 0; first < order.size();) {
        size_t end = first + 1;
        while (end < order.size() && components.roots[order[end]] == components.roots[order[first]]) ++end;
        const std::span<const NodeId> members = order.subspan(first, end - first);
        first = end;

        // Every member can reach every other, so all share the best way to leave the component or to end in it. That
        // is measured from the root. Of equal ways the first stays.
        int32_t fromRoot = kNoPath;
        EdgeId via = kNone;
        const auto consider = [&](int32_t bytesBefore, int32_t bytesAfter, EdgeId edge) {
            if (bytesAfter == kNoPath || bytesBefore + bytesAfter <= fromRoot) return;
            fromRoot = bytesBefore + bytesAfter;
            via = edge;
        };
        for (const NodeId node : members) {
            for (const EdgeId id : graph.edgeIdsFrom(node)) {
                const Edge& edge = graph.edges[id];
                if (leavesComponent(id)) consider(offsets[node] + edge.bytes, depths.bytes[edge.to], id);
            }
            consider(offsets[node], finalBytes[node], kNone);
        }
        if (fromRoot == kNoPath) continue;

        for (const NodeId node : members) {
            depths.bytes[node] = fromRoot - offsets[node];
            depths.via[node] = via;
        }
    }
    return depths;
}

std::vector<int32_t> Paths::longestFrom(const std::vector<NodeId>& starts) const {
    // A path may enter a component at any member, so each arrival is converted to the height that it means at the root.
    std::vector heightsOfRoots(graph.size(), kNoPath);
    const auto arrive = [&](NodeId node, int32_t height) {
        int32_t& atRoot = heightsOfRoots[components.roots[node]];
        atRoot = std::max(atRoot, height - offsets[node]);
    };
    for (const NodeId start : starts) arrive(start, 0);

    // In reverse, a component comes after all that lead to it, and so after all arrivals.
    std::vector heights(graph.size(), kNoPath);
    for (auto each = components.order.rbegin(); each != components.order.rend(); ++each) {
        const NodeId node = *each;
        const int32_t atRoot = heightsOfRoots[components.roots[node]];
        if (atRoot == kNoPath) continue;

        heights[node] = atRoot + offsets[node];
        for (const EdgeId id : graph.edgeIdsFrom(node))
            if (leavesComponent(id)) arrive(graph.edges[id].to, heights[node] + graph.edges[id].bytes);
    }
    return heights;
}

}  // namespace poly8::stack
