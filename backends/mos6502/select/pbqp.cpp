#include "backends/mos6502/select/pbqp.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

namespace poly8::mos6502 {
namespace {

constexpr float kWorst = std::numeric_limits<float>::max();

// Only differences matter, and small numbers keep them exact.
void lower(std::vector<float>& costs) {
    const float least = std::ranges::min(costs);
    for (float& cost : costs) cost -= least;
}

size_t cheapest(const std::vector<float>& costs) {
    return static_cast<size_t>(std::ranges::min_element(costs) - costs.begin());
}

}  // namespace

size_t Choices::addNode(std::vector<float> costs) {
    nodes.push_back({std::move(costs)});
    return nodes.size() - 1;
}

size_t Choices::across(size_t edge, size_t node) const {
    return edges[edge].first == node ? edges[edge].second : edges[edge].first;
}

float Choices::cost(size_t edge, size_t node, size_t option, size_t other) const {
    const Edge& joint = edges[edge];
    const size_t width = nodes[joint.second].costs.size();
    return joint.costs[joint.first == node ? option * width + other : other * width + option];
}

void Choices::addEdge(size_t first, size_t second, std::vector<float> costs) {
    lower(costs);
    const size_t near = nodes[first].edges.size() < nodes[second].edges.size() ? first : second;
    for (const size_t edge : nodes[near].edges) {
        if (across(edge, near) != first + second - near) continue;
        const size_t height = nodes[first].costs.size();
        const size_t width = nodes[second].costs.size();
        for (size_t row = 0; row < height; ++row)
            for (size_t column = 0; column < width; ++column)
                edges[edge].costs[edges[edge].first == first ? row * width + column : column * height + row] +=
                    costs[row * width + column];
        return;
    }
    nodes[first].edges.push_back(edges.size());
    nodes[second].edges.push_back(edges.size());
    edges.push_back({first, second, std::move(costs)});
}

void Choices::foldIntoNeighbour(size_t node) {
    const size_t edge = nodes[node].edges[0];
    std::vector<float>& theirs = nodes[across(edge, node)].costs;
    for (size_t other = 0; other < theirs.size(); ++other) {
        float best = kWorst;
        for (size_t option = 0; option < nodes[node].costs.size(); ++option)
            best = std::min(best, nodes[node].costs[option] + cost(edge, node, option, other));
        theirs[other] += best;
    }
    lower(theirs);
}

void Choices::foldIntoEdge(size_t node) {
    const size_t left = nodes[node].edges[0];
    const size_t right = nodes[node].edges[1];
    const size_t height = nodes[across(left, node)].costs.size();
    const size_t width = nodes[across(right, node)].costs.size();
    std::vector<float> costs(height * width, kWorst);
    std::vector<float> onward(width);
    for (size_t option = 0; option < nodes[node].costs.size(); ++option) {
        for (size_t column = 0; column < width; ++column) onward[column] = cost(right, node, option, column);
        for (size_t row = 0; row < height; ++row) {
            const float sofar = nodes[node].costs[option] + cost(left, node, option, row);
            for (size_t column = 0; column < width; ++column)
                costs[row * width + column] = std::min(costs[row * width + column], sofar + onward[column]);
        }
    }
    addEdge(across(left, node), across(right, node), std::move(costs));
}

// Fixes the option that looks best beside the node's neighbours.
void Choices::guess(size_t node) {
    std::vector<float> totals = nodes[node].costs;
    for (const size_t edge : nodes[node].edges) {
        const std::vector<float>& theirs = nodes[across(edge, node)].costs;
        for (size_t option = 0; option < totals.size(); ++option) {
            float best = kWorst;
            for (size_t other = 0; other < theirs.size(); ++other)
                best = std::min(best, theirs[other] + cost(edge, node, option, other));
            totals[option] += best;
        }
    }
    const size_t picked = cheapest(totals);
    for (const size_t edge : nodes[node].edges) {
        std::vector<float>& theirs = nodes[across(edge, node)].costs;
        for (size_t other = 0; other < theirs.size(); ++other) theirs[other] += cost(edge, node, picked, other);
    }
}

std::vector<size_t> Choices::solve() {
    std::vector<size_t> work(nodes.size());
    std::iota(work.begin(), work.end(), 0);
    std::vector<size_t> byDegree = work;
    std::ranges::stable_sort(byDegree, {}, [&](size_t node) { return nodes[node].edges.size(); });
    std::vector<size_t> order;
    while (order.size() < nodes.size()) {
        const bool forced = work.empty();
        std::vector<size_t>& source = forced ? byDegree : work;
        const size_t node = source.back();
        source.pop_back();
        const size_t degree = nodes[node].edges.size();
        if (nodes[node].reduced || (degree > 2 && !forced)) continue;
        for (const size_t edge : nodes[node].edges) {
            std::erase(nodes[across(edge, node)].edges, edge);
            work.push_back(across(edge, node));
        }
        if (degree == 1) foldIntoNeighbour(node);
        if (degree == 2) foldIntoEdge(node);
        if (degree > 2) guess(node);
        nodes[node].reduced = true;
        order.push_back(node);
    }
    std::vector<size_t> picks(nodes.size());
    for (auto node = order.rbegin(); node != order.rend(); ++node) {
        std::vector<float>& totals = nodes[*node].costs;
        for (const size_t edge : nodes[*node].edges)
            for (size_t option = 0; option < totals.size(); ++option)
                totals[option] += cost(edge, *node, option, picks[across(edge, *node)]);
        picks[*node] = cheapest(totals);
    }
    return picks;
}

}  // namespace poly8::mos6502
