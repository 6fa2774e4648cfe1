// What the graph algorithms in this folder ask of a graph.
//
// A `Node` is a uint32_t, or an enum over one, and a graph's nodes are numbered from 0. The algorithms keep no copy of
// the edges. They take a function, `successorsOf` or `predecessorsOf`, that gives a node's neighbours as a vector or a
// span. It is called often, so a lambda should return a reference and not a copy:
//
//     const auto successorsOf = [&](BlockId block) -> const auto& { return function[block].successors; };
//
// None of the algorithms recurses, so a long chain of nodes cannot overflow the host's stack.
#pragma once

#include <cstdint>

namespace poly8::graph {

template <typename Node>
constexpr Node kNoNode = static_cast<Node>(UINT32_MAX);

template <typename Node>
constexpr uint32_t indexOf(Node node) {
    return static_cast<uint32_t>(node);
}

}  // namespace poly8::graph
