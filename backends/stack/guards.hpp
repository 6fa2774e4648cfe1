// Stack guards: run-time tests that stop a program before its stack overflows, for the recursions and loops whose
// depth only a run can tell. guard_placement.cpp chooses where they stand, and guard_code.cpp writes them.
//
// They have nothing to do with ir::Guard, which saves variables around an interrupt handler.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <vector>

#include "backends/stack/paths.hpp"

namespace poly8::stack {

struct Guard {
    // A byte that is about to be passed to a recursion, and decides its depth. It must be below the limit.
    struct Argument {
        Registers place = 0;  // the 6502's A, X or Y
        uint8_t limit = 0;
    };

    int32_t neededBytes = 0;           // the most that the stack can grow before the next guard
    Registers preserved = 0;           // what the guard must save and restore; isa::kCarry stands for all the flags
    std::optional<Argument> argument;  // if there is one, it is tested instead of the stack pointer
};

using Guards = std::map<NodeId, Guard>;  // by the instruction that each stands before

// Whether it is a branch or a jump. No guard stands before one: see guard_code.cpp.
bool isBranchOrJump(const assembler::Instruction& instruction, Cpu cpu);

// Adds guards for these feedback edges, and gives those that have got one. An edge in assembly gets none, because
// assembly is never rewritten.
std::vector<EdgeId> placeGuards(const Graph& graph, const Depths& depths, Cpu cpu, const std::set<EdgeId>& edges,
                                Guards& guards);

// Puts the guards into the program that `graph` was assembled from. One fails if its needed bytes would take the stack
// below `lowestAddress`. It then goes to `overflowRoutine`. If that is None, it halts by branching to itself, and the
// labels of those branches are returned.
std::vector<assembler::SymbolId> insertGuards(const Guards& guards, const Graph& graph, uint32_t lowestAddress,
                                              assembler::SymbolId overflowRoutine, assembler::Program& program);

}  // namespace poly8::stack
