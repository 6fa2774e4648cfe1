// A solver for the partitioned Boolean quadratic problem. Each node has a few options, each with a cost, and each edge
// has a cost for every pair of its two nodes' options. It picks one option for each node, so that the sum is small.
//
// It is exact on series-parallel graphs, which structured code mostly gives, and greedy elsewhere. See Scholz and
// Eckstein, "Register Allocation for Irregular Architectures".
#pragma once

#include <cstddef>
#include <vector>

namespace poly8::mos6502 {

class PbqpSolver {
public:
    // Gives the node's number. They count from 0.
    size_t addNode(std::vector<float> costs);

    // `costs` is a matrix with a row for each option of `first`. The two nodes must differ.
    void addEdge(size_t first, size_t second, std::vector<float> costs);

    // By node: its option. This uses the graph up.
    std::vector<size_t> solve();

private:
    struct Edge {
        size_t first = 0;
        size_t second = 0;
        std::vector<float> costs;
    };
    struct Node {
        std::vector<float> costs;
        std::vector<size_t> edges;  // once it is eliminated: those that it had then
        bool isEliminated = false;
    };

    size_t neighbour(size_t edge, size_t node) const;
    size_t indexInMatrix(size_t edge, size_t node, size_t option, size_t neighboursOption) const;
    float edgeCost(size_t edge, size_t node, size_t option, size_t neighboursOption) const;

    void foldIntoNeighbour(size_t node);
    void foldIntoEdge(size_t node);
    void fixGreedily(size_t node);
    std::vector<size_t> eliminateAll();

    std::vector<Node> nodes;
    std::vector<Edge> edges;
};

}  // namespace poly8::mos6502
