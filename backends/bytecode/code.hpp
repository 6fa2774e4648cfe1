// One function as VM instructions in blocks, between selection and linking, and the steps that work on it.
#pragma once

#include <functional>
#include <map>
#include <vector>

#include "backends/bytecode/memory_layout.hpp"

namespace poly8::bytecode {

// A register field holds one of the function's own registers, or has one of these bits and a number.
constexpr uint32_t kConstantRegister = 1U << 31;
constexpr uint32_t kSharedRegister = 1U << 30;

constexpr bool isLocal(uint32_t field) { return field < kSharedRegister; }

// A Call's target is a FunctionId, and every other target a block. Nothing falls through to another block.
struct Code {
    std::vector<std::vector<vm::Instruction>> blocks;  // the IR's, and then one for each edge that has moves
    std::vector<uint32_t> order;                       // to lay them out in
    uint32_t registers = 0;
};

inline bool goesToBlock(const vm::Instruction& instruction) {
    return vm::shapeOf(instruction.opcode)[3] == 't' && instruction.opcode != vm::Opcode::Call;
}

// Calls `action(field, isWritten)` for each register field, written ones first.
template <typename Instruction, typename Action>
void forEachRegister(Instruction& instruction, Action action) {
    const std::string_view shape = vm::shapeOf(instruction.opcode);
    for (size_t at = 0; at < shape.size(); ++at)
        if (shape[at] == 'r' || shape[at] == 'w') action(instruction.fields[at], shape[at] == 'w');
}

struct Selection {
    const ir::Module& module;
    const Addresses& addresses;
    std::map<uint64_t, uint32_t>& constants;  // each value's number
    std::function<uint32_t(const ir::Instruction&)> locate;
    // Whether the function may run again before this call returns.
    std::function<bool(const ir::Instruction&)> reenters;
};

// Around each call that reenters it leaves one Save and one Restore of no register, for allocateRegisters.
Code select(const ir::Function& function, const Selection& selection);

// Merges the registers of moves where their values never meet, and saves those that live across reentering calls.
void allocateRegisters(Code& code);

// Appends the blocks to `into` with the fewest jumps, and gives each one's first instruction.
std::vector<uint32_t> linearize(const Code& code, std::vector<vm::Instruction>& into);

}  // namespace poly8::bytecode
