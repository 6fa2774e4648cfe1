// An assembled program as one control flow graph, with a node for each machine instruction. An edge's weight is the
// number of bytes by which the stack grows along it, so the deepest use of the stack is the longest path. Generated
// code, helpers, start-up code and the program's own assembly all look the same here.
//
// A call is taken to leave the stack as it found it. So it has two edges: one into the callee, which weighs the return
// address, and one of no weight to the instruction after it. A return has none.
//
//   start: pha        start -1-> call -2-> sub        The longest path from `start` weighs 3.
//   call:  jsr sub                 |
//   next:  pla                     +--0--> next
#pragma once

#include <cstdint>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "backends/assembler/assembler.hpp"
#include "backends/stack/decode.hpp"

namespace poly8::stack {

using NodeId = uint32_t;
using EdgeId = uint32_t;
constexpr uint32_t kNone = UINT32_MAX;  // no node, or no edge

struct Edge {
    NodeId from = kNone;
    NodeId to = kNone;
    int32_t bytes = 0;
    bool isCall = false;  // it leads into the callee
};

// What the IR says of a sub that may run in an interrupt.
enum class InterruptRole : uint8_t {
    Handler,     // a handler, or anything that one calls
    Dispatcher,  // the library's sub that an interrupt enters, and that goes on to the program's handler by a pointer
};
using InterruptSubs = std::map<std::string, InterruptRole>;  // by qualified name

struct Graph {
    // The instructions in the order of their addresses, and then three pseudo-nodes. A jump or call through a pointer
    // leads to one of those, and that to every possible target, so the edges grow with the sum of the two numbers and
    // not with their product.
    std::vector<Node> nodes;
    NodeId instructionCount = 0;
    NodeId anyAddressTaken() const { return instructionCount; }             // all subs whose address is taken
    NodeId anyHandler() const { return instructionCount + 1; }              // those of them that are in `handlers`
    NodeId anyDispatcherOrHandler() const { return instructionCount + 2; }  // likewise, and the dispatchers

    // By node: what a path that ends there adds. That is its own pushes, and an allowance if it enters the system.
    std::vector<int32_t> ownBytes;

    std::vector<Edge> edges;         // in the order of `from`
    std::vector<EdgeId> firstEdges;  // by node, with the number of edges at the end

    std::vector<NodeId> starts;     // where code runs on an empty stack; the program's entry is first
    std::vector<NodeId> vectored;   // interrupt routines that the CPU's vectors name
    std::vector<NodeId> installed;  // interrupt routines that the program installs as it runs
    std::vector<NodeId> handlers;   // ordinary subs that those, or the system, may call through a pointer

    NodeId size() const { return static_cast<NodeId>(nodes.size()); }
    bool isInstruction(NodeId node) const { return node < instructionCount; }
    const assembler::Line& lineOf(NodeId instruction) const { return *nodes[instruction].line; }
    bool isGenerated(NodeId node) const { return isInstruction(node) && !lineOf(node).handWritten; }

    auto edgeIdsFrom(NodeId node) const { return std::views::iota(firstEdges[node], firstEdges[node + 1]); }
    std::span<const Edge> edgesFrom(NodeId node) const {
        return std::span(edges).subspan(firstEdges[node], firstEdges[node + 1] - firstEdges[node]);
    }

    NodeId nodeAt(uint32_t address) const;  // kNone if no instruction starts there
    std::vector<NodeId> interruptStarts() const;
};

// The graph points into `assembled`, which must outlive it.
Graph buildGraph(const assembler::Assembled& assembled, const InterruptSubs& interruptSubs);

// By node: whether a path leads to it from one of the roots.
std::vector<bool> findReachable(const Graph& graph, std::vector<NodeId> roots);

// By node: whether its routine may return from there. A path does not go on past a call that never comes back.
std::vector<bool> findReturning(const Graph& graph);

// By node: the edges that lead to it.
using IncomingEdges = std::vector<std::vector<EdgeId>>;
IncomingEdges findIncomingEdges(const Graph& graph);

}  // namespace poly8::stack
