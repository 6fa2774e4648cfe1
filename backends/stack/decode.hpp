// What one machine instruction does to the stack and to the flow of control, in terms that suit either CPU. Past
// this point the analysis does not look at opcodes, until it writes guards.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backends/assembler/assembler.hpp"

namespace poly8::stack {

enum class Action : uint8_t {
    Continues,  // with the next instruction
    Branches,   // to its target, or to the next instruction
    Jumps,
    Calls,
    Returns,
    EndsInterrupt,
    SetsStack,  // gives the stack pointer a value that does not follow from its old one; counting starts again after it
    Stops,      // the CPU halts or traps
};

// How a branch, jump or call names where it goes.
enum class TargetKind : uint8_t {
    Address,
    Table,    // one of the entries of the table at `target`
    Pointer,  // any code whose address is taken
};

// A set of the registers and flags that a guard might change. On the 6502 the bits are isa::Resources. A guard on the
// 68000 changes only the flags, for which one bit stands.
using Registers = uint16_t;
constexpr Registers kFlagsOf68000 = 1;

// A node of the program's graph.
struct Node {
    const assembler::Line* line = nullptr;  // null for the pseudo-nodes that stand for a pointer's targets
    Action action = Action::Continues;
    TargetKind targetKind = TargetKind::Address;
    uint32_t target = 0;  // the address of the code or the table; for SetsStack, the new pointer if that is a constant
    int32_t pushed = 0;  // in bytes, and negative if it pops. A call counts its return address; a return counts nothing
    Registers reads = 0;
    Registers writes = 0;
    assembler::SymbolId addressTaken = assembler::SymbolId::None;  // a symbol whose address it uses as a value
};

// Whether an expression's symbol is one of the program's, and not one of the two markers.
constexpr bool isSymbol(assembler::SymbolId id) {
    return id != assembler::SymbolId::Here && id != assembler::SymbolId::None;
}

// Each gives a node for each of `lines`, which are all the program's instructions in the order of their addresses.
std::vector<Node> decode6502(const assembler::Assembled& assembled, std::span<const assembler::Line* const> lines);
std::vector<Node> decode68000(const assembler::Assembled& assembled, std::span<const assembler::Line* const> lines);

}  // namespace poly8::stack
