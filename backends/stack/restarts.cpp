#include "backends/stack/restarts.hpp"

#include <algorithm>

namespace poly8::stack {

std::set<EdgeId> findRestarts(const Graph& graph, const Paths& paths) {
    const auto isCall = [&](const OpenEdge& open) { return graph.edges[open.edge].isCall; };
    if (std::ranges::none_of(paths.openEdges(), isCall)) return {};

    // A pointer only may lead back, so it proves no cycle.
    std::vector<bool> isIgnored(graph.edges.size());
    std::fill(isIgnored.begin() + graph.beginOf(graph.anyAddressed), isIgnored.end(), true);

    const std::vector<NodeId> components = findComponents(graph, isIgnored).roots;
    const std::vector<bool> mayReturn = findReturning(graph);
    std::vector<bool> isEndless(graph.size());
    for (NodeId node = 0; node < graph.size(); ++node)
        if (!mayReturn[node]) isEndless[components[node]] = true;

    std::set<EdgeId> restarts;
    for (const OpenEdge& open : paths.openEdges()) {
        const Edge& edge = graph.edges[open.edge];
        const bool isInCycle = components[edge.from] == components[edge.to];
        if (edge.isCall && open.level > 0 && isInCycle && isEndless[components[edge.from]]) restarts.insert(open.edge);
    }
    return restarts;
}

}  // namespace poly8::stack
