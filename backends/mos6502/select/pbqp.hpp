// Picks one option for each node, so that the options' costs and those of neighbouring pairs add up to little.
// It is exact on series-parallel graphs, which structured code mostly gives, and greedy elsewhere: see Scholz
// and Eckstein, "Register Allocation for Irregular Architectures".
#pragma once

#include <cstddef>
#include <vector>

namespace poly8::mos6502 {

class Choices {
public:
    size_t addNode(std::vector<float> costs);

    // `costs` has a row for each option of `first`.
    void addEdge(size_t first, size_t second, std::vector<float> costs);

    std::vector<size_t> solve();

private:
    struct Edge {
        size_t first = 0;
        size_t second = 0;
        std::vector<float> costs;
    };
    struct Node {
        std::vector<float> costs;
        std::vector<size_t> edges;  // once it is reduced, those that it had then
        bool reduced = false;
    };

    size_t across(size_t edge, size_t node) const;
    float cost(size_t edge, size_t node, size_t option, size_t other) const;
    void foldIntoNeighbour(size_t node);
    void foldIntoEdge(size_t node);
    void guess(size_t node);

    std::vector<Node> nodes;
    std::vector<Edge> edges;
};

}  // namespace poly8::mos6502
