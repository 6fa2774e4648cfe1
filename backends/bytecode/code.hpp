// One function as VM instructions in basic blocks, between instruction selection and linking, and the three steps that
// work on that form: select, allocateRegisters and linearize.
//
// The VM has one static file of registers, of any size, and no frames. Its instructions are in vm/format/opcodes.inc.
// Each has four fields, and its opcode's *shape* says with a letter what each field holds.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "backends/bytecode/memory_layout.hpp"

namespace poly8::bytecode {

// Until linking, a register field holds one of the function's own registers, or has one of these bits and a number.
constexpr uint32_t kConstantRegister = 1U << 31;  // the VM has no immediate operands: a constant is a preset register
constexpr uint32_t kSharedRegister = 1U << 30;    // all functions pass arguments and results in these

constexpr bool isLocal(uint32_t field) { return field < kSharedRegister; }

// The last field, which is where any instruction has its target.
constexpr size_t kTarget = 3;

using Instructions = std::vector<vm::Instruction>;

// A Call's target is a FunctionId, and every other target a block. Nothing falls through to another block.
struct Code {
    std::vector<Instructions> blocks;  // the IR's, and then one for each edge that has moves
    std::vector<uint32_t> order;       // to lay them out in
    uint32_t registers = 0;            // the function's own are numbered below this
};

inline bool goesToBlock(const vm::Instruction& instruction) {
    return vm::shapeOf(instruction.opcode)[kTarget] == 't' && instruction.opcode != vm::Opcode::Call;
}

// If it does, that is its first field.
inline bool writesRegister(const vm::Instruction& instruction) { return vm::shapeOf(instruction.opcode)[0] == 'w'; }

// Calls `action(field, isWritten)` for each register field, written ones first.
template <typename Instruction, typename Action>
void forEachRegister(Instruction& instruction, Action action) {
    const std::string_view shape = vm::shapeOf(instruction.opcode);
    for (size_t at = 0; at < shape.size(); ++at)
        if (shape[at] == 'r' || shape[at] == 'w') action(instruction.fields[at], shape[at] == 'w');
}

// What selection needs to know of the rest of the program.
struct SelectionContext {
    const ir::Module& module;
    const Addresses& addresses;
    std::map<uint64_t, uint32_t>& constants;  // each value's number, in the order of first use; all functions add to it
    std::function<uint32_t(const ir::Instruction&)> locate;  // gives an index of vm::Program::locations
    std::function<bool(const ir::Instruction&)> reenters;    // whether the function may run again during this call
};

// Around each call that reenters it leaves one Save and one Restore as placeholders, for allocateRegisters.
Code select(const ir::Function& function, const SelectionContext& context);

// Merges the registers of moves where their live ranges allow it, and saves those that live across reentering calls.
void allocateRegisters(Code& code);

// Appends the blocks to `into` with few jumps, and gives the index there of each one's first instruction.
std::vector<uint32_t> linearize(const Code& code, Instructions& into);

}  // namespace poly8::bytecode
