// Look-ups and plain searches in the graph of a program's instructions. graph_builder.cpp makes the graph.
#include "backends/stack/graph.hpp"

#include <algorithm>
#include <numeric>

namespace poly8::stack {
namespace {

// Whether the routine may return from the node, given the nodes for which that has been shown so far.
bool leadsToReturn(const Graph& graph, NodeId node, const std::vector<bool>& mayReturn) {
    // Code behind a pointer is unknown, so it may well return.
    const Action action = graph.nodes[node].action;
    if (!graph.isInstruction(node) || action == Action::Returns || action == Action::EndsInterrupt) return true;

    // For a call, the callee must come back, and then the code after the call must return as well.
    const std::span<const Edge> edges = graph.edgesFrom(node);
    const auto targetMayReturn = [&](const Edge& edge) -> bool { return mayReturn[edge.to]; };
    if (action == Action::Calls) {
        const bool hasContinuation = !std::ranges::all_of(edges, &Edge::isCall);
        return hasContinuation && std::ranges::all_of(edges, targetMayReturn);
    }

    // A target for which there is no edge lies in the system's ROM. That is a tail call, and taken to return.
    const bool jumpsOut = action == Action::Jumps && edges.empty();
    const bool branchesOut = action == Action::Branches && edges.size() < 2;
    return jumpsOut || branchesOut || std::ranges::any_of(edges, targetMayReturn);
}

}  // namespace

NodeId Graph::nodeAt(uint32_t address) const {
    const std::span instructions(nodes.data(), instructionCount);
    const auto found =
        std::ranges::lower_bound(instructions, address, {}, [](const Node& node) { return node.line->address; });
    if (found == instructions.end() || found->line->address != address) return kNone;
    return static_cast<NodeId>(found - instructions.begin());
}

std::vector<NodeId> Graph::interruptStarts() const {
    std::vector<NodeId> all = vectored;
    all.insert(all.end(), installed.begin(), installed.end());
    all.insert(all.end(), handlers.begin(), handlers.end());
    return all;
}

std::vector<bool> findReachable(const Graph& graph, std::vector<NodeId> roots) {
    std::vector<bool> isReachable(graph.size());
    std::vector<NodeId> worklist = std::move(roots);
    while (!worklist.empty()) {
        const NodeId node = worklist.back();
        worklist.pop_back();
        if (isReachable[node]) continue;

        isReachable[node] = true;
        for (const Edge& edge : graph.edgesFrom(node)) worklist.push_back(edge.to);
    }
    return isReachable;
}

// A backward data flow problem. It starts from "nothing returns", so that an endless loop keeps that answer.
std::vector<bool> findReturning(const Graph& graph) {
    const IncomingEdges incoming = findIncomingEdges(graph);
    std::vector<bool> mayReturn(graph.size());
    std::vector<NodeId> worklist(graph.size());
    std::iota(worklist.begin(), worklist.end(), 0);
    while (!worklist.empty()) {
        const NodeId node = worklist.back();
        worklist.pop_back();
        if (mayReturn[node] || !leadsToReturn(graph, node, mayReturn)) continue;

        mayReturn[node] = true;
        for (const EdgeId edge : incoming[node]) worklist.push_back(graph.edges[edge].from);
    }
    return mayReturn;
}

IncomingEdges findIncomingEdges(const Graph& graph) {
    IncomingEdges incoming(graph.size());
    for (EdgeId edge = 0; edge < graph.edges.size(); ++edge) incoming[graph.edges[edge].to].push_back(edge);
    return incoming;
}

}  // namespace poly8::stack
