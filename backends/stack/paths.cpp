#include "backends/stack/paths.hpp"

#include <algorithm>
#include <numeric>
#include <ranges>

namespace poly8::stack {
namespace {

// A node on the path of a depth-first search.
struct Visit {
    NodeId node;
    EdgeId next;  // the first of its edges that is yet to be followed
};

}  // namespace

Components findComponents(const Graph& graph, const std::vector<bool>& isOpen) {
    // An open edge is turned back to its own node, where it joins nothing.
    const auto successorsOf = [&](NodeId node) {
        const auto targetOf = [&, node](EdgeId edge) { return isOpen[edge] ? node : graph.edges[edge].to; };
        return std::views::iota(graph.beginOf(node), graph.endOf(node)) | std::views::transform(targetOf);
    };
    return poly8::graph::findComponents<NodeId>(graph.size(), successorsOf);
}

Paths::Paths(const Graph& whole) : graph(whole), isOpen(whole.edges.size()) {
    openRecursions();
    components = findComponents(graph, isOpen);
    if (openCallsInComponents()) components = findComponents(graph, isOpen);
    findHeights();
}

void Paths::open(const OpenEdge& edge) {
    if (!isOpen[edge.edge]) opened.push_back(edge);
    isOpen[edge.edge] = true;
}

// An edge back into the search's own path closes a cycle. Of that cycle's calls the last one is opened, so that the
// paths which remain are as long as they can be. A call in generated code is preferred, since that can be guarded.
void Paths::openRecursions() {
    // The path up to one node. Places on it are counted from 1, and a call is given by that of its caller.
    struct Prefix {
        Visit visit;
        int32_t bytes = 0;
        uint32_t lastCall = 0;
        uint32_t lastGeneratedCall = 0;
    };
    constexpr uint32_t kUnseen = 0;
    constexpr uint32_t kDone = UINT32_MAX;
    std::vector<uint32_t> positions(graph.size(), kUnseen);
    std::vector<Prefix> path;

    // From the program's entry first, so that a recursion is entered where the program enters it.
    std::vector<NodeId> roots(graph.size());
    std::iota(roots.begin(), roots.end(), 0);
    roots.insert(roots.begin(), graph.starts.begin(), graph.starts.end());
    for (const NodeId root : roots) {
        if (positions[root] != kUnseen) continue;
        path.push_back({{root, graph.beginOf(root)}});
        positions[root] = 1;
        while (!path.empty()) {
            Visit& visit = path.back().visit;
            if (visit.next == graph.endOf(visit.node)) {
                positions[visit.node] = kDone;
                path.pop_back();
                continue;
            }

            const Edge& edge = graph.edges[visit.next++];
            Prefix longer = path.back();
            longer.visit = {edge.to, graph.beginOf(edge.to)};
            longer.bytes += edge.bytes;
            if (edge.isCall) longer.lastCall = positions[edge.from];
            if (edge.isCall && graph.isGenerated(edge.from)) longer.lastGeneratedCall = positions[edge.from];

            const uint32_t position = positions[edge.to];
            if (position == kUnseen) {
                path.push_back(longer);
                positions[edge.to] = static_cast<uint32_t>(path.size());
            } else if (longer.lastCall >= position) {
                const uint32_t caller =
                    longer.lastGeneratedCall >= position ? longer.lastGeneratedCall : longer.lastCall;
                open({.edge = path[caller - 1].visit.next - 1, .level = longer.bytes - path[position - 1].bytes});
            }
        }
    }
}

bool Paths::staysInComponent(EdgeId edge) const {
    return !isOpen[edge] && components.roots[graph.edges[edge].from] == components.roots[graph.edges[edge].to];
}

// The first search misses a recursion whose subs also jump to each other, if it comes upon the jumps first.
bool Paths::openCallsInComponents() {
    const size_t before = opened.size();
    for (EdgeId edge = 0; edge < graph.edges.size(); ++edge)
        if (graph.edges[edge].isCall && staysInComponent(edge)) open({edge, graph.edges[edge].bytes});
    return opened.size() != before;
}

// An edge that arrives above its target's height belongs to a loop that pushes.
void Paths::findHeights() {
    heights.assign(graph.size(), Depths::kUnreached);
    std::vector<NodeId> waiting;
    for (NodeId root = 0; root < graph.size(); ++root) {
        if (components.roots[root] != root) continue;
        heights[root] = 0;
        waiting.push_back(root);
        while (!waiting.empty()) {
            const NodeId node = waiting.back();
            waiting.pop_back();
            for (EdgeId edge = graph.beginOf(node); edge < graph.endOf(node); ++edge) {
                if (!staysInComponent(edge)) continue;
                const NodeId target = graph.edges[edge].to;
                const int32_t height = heights[node] + graph.edges[edge].bytes;
                if (heights[target] == Depths::kUnreached) {
                    heights[target] = height;
                    waiting.push_back(target);
                }
                if (height > heights[target]) open({edge, height - heights[target]});
            }
        }
    }
}

Depths Paths::heaviest(const std::vector<int32_t>& uses) const {
    Depths depths{std::vector(graph.size(), Depths::kUnreached), std::vector(graph.size(), kNone)};
    for (size_t first = 0, end = 0; first < components.order.size(); first = end) {
        const NodeId component = components.roots[components.order[first]];
        int32_t top = Depths::kUnreached;
        EdgeId via = kNone;
        const auto consider = [&](int32_t height, int32_t beyond, EdgeId edge) {
            if (beyond == Depths::kUnreached || height + beyond <= top) return;
            top = height + beyond;
            via = edge;
        };

        for (; end < components.order.size() && components.roots[components.order[end]] == component; ++end) {
            const NodeId node = components.order[end];
            for (EdgeId id = graph.beginOf(node); id < graph.endOf(node); ++id)
                if (const Edge& edge = graph.edges[id]; !isOpen[id] && components.roots[edge.to] != component)
                    consider(heights[node] + edge.bytes, depths.bytes[edge.to], id);
            consider(heights[node], uses[node], kNone);
        }

        for (size_t at = first; at < end && top != Depths::kUnreached; ++at) {
            depths.bytes[components.order[at]] = top - heights[components.order[at]];
            depths.via[components.order[at]] = via;
        }
    }
    return depths;
}

std::vector<int32_t> Paths::highestFrom(const std::vector<NodeId>& starts) const {
    // By component: how high its node of height 0 stands.
    std::vector bases(graph.size(), Depths::kUnreached);
    const auto arrive = [&](NodeId node, int32_t height) {
        bases[components.roots[node]] = std::max(bases[components.roots[node]], height - heights[node]);
    };
    for (const NodeId start : starts) arrive(start, 0);

    std::vector highest(graph.size(), Depths::kUnreached);
    for (auto node = components.order.rbegin(); node != components.order.rend(); ++node) {
        if (bases[components.roots[*node]] == Depths::kUnreached) continue;
        highest[*node] = bases[components.roots[*node]] + heights[*node];
        for (EdgeId id = graph.beginOf(*node); id < graph.endOf(*node); ++id)
            if (!isOpen[id] && !staysInComponent(id))
                arrive(graph.edges[id].to, highest[*node] + graph.edges[id].bytes);
    }
    return highest;
}

}  // namespace poly8::stack
