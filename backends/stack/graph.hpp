// A finished program as a graph of its machine instructions, whose edges say how the stack grows. Generated code,
// helpers, start-up code and the program's own assembly are all the same here.
//
// A call is taken to leave the stack as it found it. So it has two edges: one into the callee, and one of no weight
// to the instruction after it. A return has none.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "backends/assembler/assembler.hpp"

namespace poly8::stack {

using NodeId = uint32_t;
using EdgeId = uint32_t;
constexpr uint32_t kNone = UINT32_MAX;

enum class Action : uint8_t { Continues, Branches, Jumps, Calls, Returns, EndsInterrupt, SetsStack, Stops };

// How an instruction names where it goes.
enum class Aim : uint8_t {
    Address,
    Table,    // one of the entries that follow a label
    Pointer,  // any code whose address is taken
};

// What one instruction does, in terms that suit either CPU.
struct Step {
    const assembler::Line* line = nullptr;  // null for the two nodes that stand for a pointer's targets
    Action action = Action::Continues;
    Aim aim = Aim::Address;
    uint32_t target = 0;  // the address of the code or the table, or the new stack pointer if that is a constant
    int32_t pushed = 0;   // negative if it pops. A call counts its return address
    uint16_t reads = 0;   // of the registers and flags that a guard may change
    uint16_t writes = 0;
    assembler::SymbolId named = assembler::SymbolId::None;  // a symbol whose address it takes
};

// For instruction lines in the order of their addresses.
std::vector<Step> decode6502(const assembler::Assembled& assembled, std::span<const assembler::Line* const> lines);
std::vector<Step> decode68000(const assembler::Assembled& assembled, std::span<const assembler::Line* const> lines);

struct Edge {
    NodeId from = kNone;
    NodeId to = kNone;
    int32_t bytes = 0;
    bool isCall = false;
};

// The names of the subs that may run in an interrupt.
// True for an entrance: the sub by which the library goes on to a handler.
using InterruptSubs = std::map<std::string, bool>;

struct Graph {
    std::vector<Step> steps;    // by node
    std::vector<int32_t> uses;  // by node: its own pushes, or those of the system's routine that it calls
    std::vector<Edge> edges;    // in the order of `from`
    std::vector<EdgeId> firstEdges;

    NodeId anyAddressed = kNone;    // leads to all that a pointer may reach
    std::vector<NodeId> starts;     // where code runs on an empty stack; the program's entry is first
    std::vector<NodeId> vectored;   // interrupt routines that the CPU's vectors name
    std::vector<NodeId> installed;  // interrupt routines that the program installs as it runs
    std::vector<NodeId> handlers;   // subs that those, or the system, may call through a pointer

    NodeId size() const { return static_cast<NodeId>(steps.size()); }
    EdgeId beginOf(NodeId node) const { return firstEdges[node]; }
    EdgeId endOf(NodeId node) const { return firstEdges[node + 1]; }
    bool isGenerated(NodeId node) const { return steps[node].line != nullptr && !steps[node].line->handWritten; }
    NodeId at(uint32_t address) const;  // kNone if no instruction starts there
    std::vector<NodeId> interruptStarts() const;
};

Graph buildGraph(const assembler::Assembled& assembled, const InterruptSubs& interruptSubs);

// By node: whether a path leads to it from one of these.
std::vector<bool> findReached(const Graph& graph, std::vector<NodeId> waiting);

// By node: whether the routine can return from there. A call that never comes back ends a path.
std::vector<bool> findReturning(const Graph& graph);

// By node: the edges that lead to it.
std::vector<std::vector<EdgeId>> findArrivals(const Graph& graph);

}  // namespace poly8::stack
