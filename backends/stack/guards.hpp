// Tests that stop a program in time, for the recursions and loops whose depth only a run can tell.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "backends/stack/paths.hpp"
#include "backends/stack/stack.hpp"

namespace poly8::stack {

struct Guard {
    // A byte that is about to be passed to a recursion. It must be below the limit.
    struct Argument {
        uint16_t place = 0;  // a 6502's register, as in Step::reads
        uint8_t limit = 0;
    };

    int32_t need = 0;                  // the most that the stack can grow before the next guard
    uint16_t live = 0;                 // as Step::reads: what the guard must keep
    std::optional<Argument> argument;  // tested instead of the stack pointer
};

using Guards = std::map<NodeId, Guard>;  // by the instruction that each stands before

// Adds guards for these open edges, and takes out of the list those that get none: assembly is never rewritten.
void planGuards(const Graph& graph, const Depths& depths, Cpu cpu, std::set<EdgeId>& edges, Guards& guards);

// Puts the guards into the program that `graph` was assembled from. One fails if its need would take the stack below
// the address `floor`. It then goes to `stop`, or with None it halts where it is, at one of the labels
// that are given back.
std::vector<assembler::SymbolId> addGuards(const Guards& guards, const Graph& graph, uint32_t floor,
                                           assembler::SymbolId stop, assembler::Program& program);

}  // namespace poly8::stack
