// Finds the recursions that are really a program starting over: those whose strongly connected component holds an
// instruction from which no return can be reached.
#include "backends/stack/restarts.hpp"

#include <algorithm>

namespace poly8::stack {

std::set<EdgeId> findRestarts(const Graph& graph, const Paths& paths) {
    const auto isCall = [&](const FeedbackEdge& feedback) { return graph.edges[feedback.edge].isCall; };
    if (std::ranges::none_of(paths.feedbackEdges(), isCall)) return {};

    // A restart switches a 6502 program's guards off, so it must be proved. A pointer's targets are only possible ones,
    // and so the edges of the pseudo-nodes, which come last, are left out. The feedback edges stay in.
    std::vector<bool> isLeftOut(graph.edges.size());
    std::fill(isLeftOut.begin() + graph.firstEdges[graph.instructionCount], isLeftOut.end(), true);
    const std::vector<NodeId> componentOf = findComponents(graph, isLeftOut).roots;

    const std::vector<bool> mayReturn = findReturning(graph);
    std::vector<bool> hasEndlessCode(graph.size());  // by component
    for (NodeId node = 0; node < graph.size(); ++node)
        if (!mayReturn[node]) hasEndlessCode[componentOf[node]] = true;

    std::set<EdgeId> restarts;
    for (const FeedbackEdge& feedback : paths.feedbackEdges()) {
        const Edge& edge = graph.edges[feedback.edge];
        const bool leavesBytesBehind = edge.isCall && feedback.cycleBytes > 0;
        const bool isInProvedCycle = componentOf[edge.from] == componentOf[edge.to];
        if (leavesBytesBehind && isInProvedCycle && hasEndlessCode[componentOf[edge.from]])
            restarts.insert(feedback.edge);
    }
    return restarts;
}

}  // namespace poly8::stack
