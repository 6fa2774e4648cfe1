// The algorithms of support/graph, on graphs that are small enough to solve on paper. Each test draws its graph.
#include <catch2/catch.hpp>

#include <algorithm>
#include <vector>

#include "support/graph/components.hpp"
#include "support/graph/dominator_tree.hpp"
#include "support/graph/liveness.hpp"
#include "support/graph/loop_forest.hpp"
#include "support/graph/order.hpp"

using namespace poly8::graph;

namespace {

using Nodes = std::vector<uint32_t>;
constexpr uint32_t kNone = kNoNode<uint32_t>;

struct Graph {
    explicit Graph(std::vector<Nodes> edges, Nodes entries = {0})
        : successors(std::move(edges)), predecessors(successors.size()), roots(std::move(entries)) {
        for (uint32_t from = 0; from < successors.size(); ++from)
            for (const uint32_t to : successors[from]) predecessors[to].push_back(from);
    }

    auto successorsOf() const {
        return [this](uint32_t node) -> const Nodes& { return successors[node]; };
    }

    auto predecessorsOf() const {
        return [this](uint32_t node) -> const Nodes& { return predecessors[node]; };
    }

    Nodes reversePostorder() const {
        std::vector<uint8_t> seen(successors.size());
        Nodes order;
        for (const uint32_t root : roots)
            if (seen[root] == 0) appendPostorder(root, successorsOf(), seen, order);
        std::ranges::reverse(order);
        return order;
    }

    DominatorTree<uint32_t> dominators() const {
        const auto isRoot = [this](uint32_t node) { return std::ranges::count(roots, node) != 0; };
        return {successors.size(), reversePostorder(), predecessorsOf(), isRoot};
    }

    Nodes immediateDominators() const {
        const DominatorTree<uint32_t> tree = dominators();
        Nodes parents;
        for (uint32_t node = 0; node < successors.size(); ++node) parents.push_back(tree.parent(node));
        return parents;
    }

    std::vector<Nodes> successors;
    std::vector<Nodes> predecessors;
    Nodes roots;
};

}  // namespace

// 0 -> 1 -> 3      4 is unreachable
//   -> 2 -> 3 <- 4
TEST_CASE("a diamond's arms keep their order, and neither dominates the join") {
    const Graph graph({{1, 2}, {3}, {3}, {}, {3}});
    CHECK(graph.reversePostorder() == Nodes{0, 1, 2, 3});
    CHECK(graph.immediateDominators() == Nodes{kNone, 0, 0, 0, kNone});

    const auto tree = graph.dominators();
    CHECK(tree.dominates(0, 3));
    CHECK(tree.dominates(1, 1));
    CHECK_FALSE(tree.dominates(1, 3));
    CHECK(tree.common(1, 2) == 0);

    CHECK_FALSE(tree.knows(4));
    CHECK_FALSE(tree.dominates(0, 4));
    CHECK_FALSE(tree.dominates(4, 4));
}

// 0 -> 1 <-> 2 <-> 3 <- 0. Forward edges alone would make 3 the parent of 2.
TEST_CASE("a cycle with two ways in has no dominator inside it, and is no loop") {
    const Graph graph({{1, 3}, {2}, {1, 3}, {2}});
    CHECK(graph.immediateDominators() == Nodes{kNone, 0, 0, 0});
    CHECK(LoopForest<uint32_t>(graph.dominators(), graph.predecessorsOf()).all().empty());
}

// 0 -> 1 -> 2 -> 4 -> 5, where 2 is a root too
//      1 -> 3 -> 4
TEST_CASE("nothing dominates a second root, or what two roots reach") {
    const Graph graph({{1}, {2, 3}, {4}, {4}, {5}, {}}, {0, 2});
    CHECK(graph.immediateDominators() == Nodes{kNone, 0, kNone, 1, kNone, 4});
    CHECK(graph.dominators().common(3, 5) == kNone);
}

// 0 -> 1 -> ... -> 19, and each of those -> 20
TEST_CASE("a join of many edges is dominated by the first of a chain") {
    std::vector<Nodes> edges(21);
    for (uint32_t node = 0; node < 19; ++node) edges[node] = {node + 1, 20};
    edges[19] = {20};

    const Nodes parents = Graph(edges).immediateDominators();
    CHECK(parents[19] == 18);
    CHECK(parents[20] == 0);
}

// 0 -> 1 -> 2 -> 3 -> 4 -> 5 -> 6, with the back edges 3 -> 2, 3 -> 1, 4 -> 1 and 5 -> 5, and the exit 2 -> 6
TEST_CASE("loops nest, and back edges with one header make one loop") {
    const Graph graph({{1}, {2}, {3, 6}, {2, 1, 4}, {1, 5}, {5, 6}, {}});
    const LoopForest<uint32_t> loops(graph.dominators(), graph.predecessorsOf());
    REQUIRE(loops.all().size() == 3);
    const auto& outer = loops.all()[0];
    const auto& inner = loops.all()[1];

    CHECK(outer.header == 1);
    CHECK(outer.latches == Nodes{3, 4});
    CHECK_FALSE(outer.innermost);
    CHECK(inner.header == 2);
    CHECK(inner.parent == outer.id);
    CHECK(loops.all()[2].latches == Nodes{5});

    Nodes depths;
    for (uint32_t node = 0; node < 7; ++node) depths.push_back(loops.depth(node));
    CHECK(depths == Nodes{0, 1, 2, 2, 1, 1, 0});
    CHECK(loops.contains(outer, 3));
    CHECK_FALSE(loops.contains(outer, 5));

    CHECK(loops.outermostLeft(2, 3) == LoopId::None);
    CHECK(loops.outermostLeft(3, 4) == inner.id);
    CHECK(loops.outermostLeft(2, 6) == outer.id);
}

// 0 -> 1 <-> 2 -> 3, 0 -> 4 -> 2, and 5 -> 0
TEST_CASE("components come after all that they reach") {
    const Graph graph({{1, 4}, {2}, {1, 3}, {}, {2}, {0}});

    const Components<uint32_t> all = findComponents<uint32_t>(6, graph.successorsOf());
    CHECK(all.order == Nodes{3, 2, 1, 4, 0, 5});
    CHECK(all.roots == Nodes{0, 1, 1, 3, 4, 5});

    const Components<uint32_t> some = findComponents(6, Nodes{4}, graph.successorsOf());
    CHECK(some.order == Nodes{3, 1, 2, 4});
    CHECK(some.roots == Nodes{kNone, 2, 2, 3, 4, kNone});
}

// 0 -> 1 <-> 2, 1 -> 3. Variable 7 is defined in 0 and read in 2. Variable 8 is defined in 1 and read in 3.
TEST_CASE("a variable is live round a loop unless the loop defines it") {
    const Graph graph({{1}, {2, 3}, {1}, {}});
    LiveSets<uint32_t> liveIn(4);
    LiveSets<uint32_t> liveOut(4);
    const auto trace = [&](uint32_t variable, uint32_t definedIn, Nodes readIn) {
        const auto defines = [&](uint32_t block) { return block == definedIn; };
        traceLiveness(variable, readIn, graph.predecessorsOf(), defines, liveIn, &liveOut);
    };
    trace(7, 0, {2});
    trace(8, 1, {3});

    CHECK(liveIn == LiveSets<uint32_t>{{}, {7}, {7}, {8}});
    CHECK(liveOut == LiveSets<uint32_t>{{7}, {7, 8}, {7}, {}});
}
