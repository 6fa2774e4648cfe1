// Nodes are eliminated one at a time. One with at most two neighbours can go without loss: for each choice of theirs,
// its own best option is known, and that cost is handed to them. These are the paper's reductions RI and RII. When only
// nodes with more neighbours are left, one is decided by a guess, which is RN. The options are then picked in the
// reverse order, when each node's remaining neighbours have been decided.
#include "backends/mos6502/select/pbqp.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace poly8::mos6502 {
namespace {

constexpr float kWorst = std::numeric_limits<float>::max();

// Only the differences between options matter, and in small floats they are not rounded away.
void subtractMinimum(std::vector<float>& costs) {
    const float least = std::ranges::min(costs);
    for (float& cost : costs) cost -= least;
}

size_t cheapest(const std::vector<float>& costs) {
    return static_cast<size_t>(std::ranges::min_element(costs) - costs.begin());
}

}  // namespace

size_t PbqpSolver::addNode(std::vector<float> costs) {
    nodes.push_back({std::move(costs)});
    return nodes.size() - 1;
}

size_t PbqpSolver::neighbour(size_t edge, size_t node) const {
    return edges[edge].first == node ? edges[edge].second : edges[edge].first;
}

// As seen from `node`, which may be either end of the edge.
size_t PbqpSolver::indexInMatrix(size_t edge, size_t node, size_t option, size_t neighboursOption) const {
    const size_t width = nodes[edges[edge].second].costs.size();
    return edges[edge].first == node ? option * width + neighboursOption : neighboursOption * width + option;
}

float PbqpSolver::edgeCost(size_t edge, size_t node, size_t option, size_t neighboursOption) const {
    return edges[edge].costs[indexInMatrix(edge, node, option, neighboursOption)];
}

void PbqpSolver::addEdge(size_t first, size_t second, std::vector<float> costs) {
    subtractMinimum(costs);

    // A second edge between two nodes is added onto the first, so that a node's edges count its neighbours. The shorter
    // list is searched for it, because a block with a jump table has very many.
    const bool firstHasFewer = nodes[first].edges.size() < nodes[second].edges.size();
    const size_t searched = firstHasFewer ? first : second;
    const size_t sought = firstHasFewer ? second : first;
    for (const size_t edge : nodes[searched].edges) {
        if (neighbour(edge, searched) != sought) continue;
        const size_t height = nodes[first].costs.size();
        const size_t width = nodes[second].costs.size();
        for (size_t row = 0; row < height; ++row)
            for (size_t column = 0; column < width; ++column)
                edges[edge].costs[indexInMatrix(edge, first, row, column)] += costs[row * width + column];
        return;
    }

    nodes[first].edges.push_back(edges.size());
    nodes[second].edges.push_back(edges.size());
    edges.push_back({first, second, std::move(costs)});
}

// For a node with one neighbour: each of the neighbour's options takes on the least that this node then costs.
void PbqpSolver::foldIntoNeighbour(size_t node) {
    const size_t edge = nodes[node].edges[0];
    std::vector<float>& theirs = nodes[neighbour(edge, node)].costs;
    for (size_t other = 0; other < theirs.size(); ++other) {
        float best = kWorst;
        for (size_t option = 0; option < nodes[node].costs.size(); ++option)
            best = std::min(best, nodes[node].costs[option] + edgeCost(edge, node, option, other));
        theirs[other] += best;
    }
    subtractMinimum(theirs);
}

// For a node with two neighbours: an edge between them takes on the least that it costs for each pair of their options.
void PbqpSolver::foldIntoEdge(size_t node) {
    const size_t left = nodes[node].edges[0];
    const size_t right = nodes[node].edges[1];
    const size_t height = nodes[neighbour(left, node)].costs.size();
    const size_t width = nodes[neighbour(right, node)].costs.size();

    std::vector<float> costs(height * width, kWorst);
    std::vector<float> toRight(width);  // gathered first, so that the innermost loop runs over plain arrays
    for (size_t option = 0; option < nodes[node].costs.size(); ++option) {
        for (size_t column = 0; column < width; ++column) toRight[column] = edgeCost(right, node, option, column);
        for (size_t row = 0; row < height; ++row) {
            const float fromLeft = nodes[node].costs[option] + edgeCost(left, node, option, row);
            for (size_t column = 0; column < width; ++column)
                costs[row * width + column] = std::min(costs[row * width + column], fromLeft + toRight[column]);
        }
    }
    addEdge(neighbour(left, node), neighbour(right, node), std::move(costs));
}

// For a node with more neighbours: assumes the option that is best if each neighbour could suit it alone, and charges
// them for their edges to that option. The node's own option is picked anew at the end, which can only be better.
void PbqpSolver::fixGreedily(size_t node) {
    std::vector<float> totals = nodes[node].costs;
    for (const size_t edge : nodes[node].edges) {
        const std::vector<float>& theirs = nodes[neighbour(edge, node)].costs;
        for (size_t option = 0; option < totals.size(); ++option) {
            float best = kWorst;
            for (size_t other = 0; other < theirs.size(); ++other)
                best = std::min(best, theirs[other] + edgeCost(edge, node, option, other));
            totals[option] += best;
        }
    }

    const size_t assumed = cheapest(totals);
    for (const size_t edge : nodes[node].edges) {
        std::vector<float>& theirs = nodes[neighbour(edge, node)].costs;
        for (size_t other = 0; other < theirs.size(); ++other) theirs[other] += edgeCost(edge, node, assumed, other);
    }
}

// Gives the nodes in the order of their elimination.
std::vector<size_t> PbqpSolver::eliminateAll() {
    // `toCheck` has the nodes whose degree may have fallen to two. A guess takes the node that had the most neighbours
    // at the start, since that frees the most others.
    std::vector<size_t> toCheck(nodes.size());
    std::iota(toCheck.begin(), toCheck.end(), 0);
    std::vector<size_t> byDegree = toCheck;
    std::ranges::stable_sort(byDegree, {}, [&](size_t node) { return nodes[node].edges.size(); });

    std::vector<size_t> order;
    while (order.size() < nodes.size()) {
        const bool mustGuess = toCheck.empty();
        std::vector<size_t>& source = mustGuess ? byDegree : toCheck;
        const size_t node = source.back();
        source.pop_back();
        const size_t degree = nodes[node].edges.size();

        // A node may be listed several times. One that is passed over here comes back when it loses a neighbour.
        if (nodes[node].isEliminated || (degree > 2 && !mustGuess)) continue;

        for (const size_t edge : nodes[node].edges) {
            std::erase(nodes[neighbour(edge, node)].edges, edge);
            toCheck.push_back(neighbour(edge, node));
        }
        if (degree == 1) foldIntoNeighbour(node);
        if (degree == 2) foldIntoEdge(node);
        if (degree > 2) fixGreedily(node);
        nodes[node].isEliminated = true;
        order.push_back(node);
    }
    return order;
}

std::vector<size_t> PbqpSolver::solve() {
    const std::vector<size_t> order = eliminateAll();

    // The edges that a node still had lead to nodes that were eliminated later, and so are decided by now.
    std::vector<size_t> picks(nodes.size());
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
        std::vector<float>& totals = nodes[*node].costs;
        for (const size_t edge : nodes[*node].edges)
            for (size_t option = 0; option < totals.size(); ++option)
                totals[option] += edgeCost(edge, *node, option, picks[neighbour(edge, *node)]);
        picks[*node] = cheapest(totals);
    }
    return picks;
}

}  // namespace poly8::mos6502
