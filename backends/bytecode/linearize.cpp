// Blocks to one list of instructions. Jumps to jumps are followed, a jump to the next block is left out, and a
// loop's step joins its branch.
#include <algorithm>

#include "backends/bytecode/code.hpp"

namespace poly8::bytecode {
namespace {

using vm::Opcode;

constexpr int kLongestJumpChain = 16;  // also ends an empty endless loop
constexpr size_t kLongestCopiedBlock = 3;

Opcode shifted(Opcode opcode, Opcode from, Opcode to) {
    return static_cast<Opcode>(ir::index(opcode) - ir::index(from) + ir::index(to));
}

bool isConditional(Opcode opcode) { return opcode >= Opcode::IfEq && opcode <= Opcode::IfNone; }

void invert(vm::Instruction& branch) {
    Opcode& opcode = branch.opcode;
    if (opcode == Opcode::IfEq || opcode == Opcode::IfNe) {
        opcode = opcode == Opcode::IfEq ? Opcode::IfNe : Opcode::IfEq;
    } else if (opcode == Opcode::IfAny || opcode == Opcode::IfNone) {
        opcode = opcode == Opcode::IfAny ? Opcode::IfNone : Opcode::IfAny;
    } else {  // not a < b is b <= a
        std::swap(branch.fields[0], branch.fields[1]);
        if (opcode <= Opcode::IfULe)
            opcode = opcode == Opcode::IfULt ? Opcode::IfULe : Opcode::IfULt;
        else if (opcode < Opcode::IfSLe8)
            opcode = shifted(opcode, Opcode::IfSLt8, Opcode::IfSLe8);
        else
            opcode = shifted(opcode, Opcode::IfSLe8, Opcode::IfSLt8);
    }
}

// add i, i, step; if.ne i, end  ->  loop i, step, end
void fuseLoop(std::vector<vm::Instruction>& block) {
    const auto branch = std::ranges::find_if(block, goesToBlock);
    if (branch == block.begin() || branch == block.end() || branch->opcode != Opcode::IfNe) return;
    const auto [counter, source, step, unused] = branch[-1].fields;
    const Opcode add = branch[-1].opcode;
    if (add < Opcode::Add8 || add > Opcode::Add32 || counter != source) return;
    if (branch->fields[1] == counter) std::swap(branch->fields[0], branch->fields[1]);
    if (branch->fields[0] != counter) return;
    branch->opcode = shifted(add, Opcode::Add8, Opcode::Loop8);
    branch->fields = {counter, step, branch->fields[1], branch->fields[3]};
    block.erase(branch - 1);
}

bool isOnlyJump(const std::vector<vm::Instruction>& block) {
    return block.size() == 1 && block[0].opcode == Opcode::Jump;
}

uint32_t destination(const Code& code, uint32_t block) {
    for (int count = 0; count < kLongestJumpChain && isOnlyJump(code.blocks[block]); ++count)
        block = code.blocks[block][0].fields[3];
    return block;
}

// The block as it is to stand before `next`. `isBehind` tells which blocks have been laid out.
std::vector<vm::Instruction> finish(const Code& code, uint32_t number, uint32_t next,
                                    const std::vector<bool>& isBehind) {
    std::vector<vm::Instruction> block = code.blocks[number];
    const bool hasTable = std::ranges::count(block, Opcode::Table, &vm::Instruction::opcode) != 0;
    if (block.back().opcode == Opcode::Jump && std::ranges::count_if(block, goesToBlock) == 1) {
        const uint32_t target = destination(code, block.back().fields[3]);
        if (const auto& tail = code.blocks[target]; target != next && tail.size() <= kLongestCopiedBlock) {
            block.pop_back();
            block.insert(block.end(), tail.begin(), tail.end());
        }
    }
    for (vm::Instruction& instruction : block)
        if (goesToBlock(instruction)) instruction.fields[3] = destination(code, instruction.fields[3]);
    if (hasTable || block.back().opcode != Opcode::Jump) return block;
    if (block.size() > 1 && isConditional(block.end()[-2].opcode)) {
        uint32_t& taken = block.end()[-2].fields[3];
        uint32_t& otherwise = block.back().fields[3];
        if (taken == next || (otherwise != next && isBehind[otherwise] && !isBehind[taken])) {
            invert(block.end()[-2]);
            std::swap(taken, otherwise);
        }
    }
    if (block.back().fields[3] == next) block.pop_back();
    fuseLoop(block);
    return block;
}

}  // namespace

std::vector<uint32_t> linearize(const Code& code, std::vector<vm::Instruction>& into) {
    std::vector<uint32_t> order = code.order;
    const auto isSkipped = [&](uint32_t block) {
        return block != code.order[0] && isOnlyJump(code.blocks[block]) &&
               !isOnlyJump(code.blocks[destination(code, block)]);
    };
    std::erase_if(order, isSkipped);
    const size_t first = into.size();
    std::vector<uint32_t> starts(code.blocks.size());
    std::vector<bool> isBehind(code.blocks.size());
    for (size_t at = 0; at < order.size(); ++at) {
        starts[order[at]] = into.size();
        isBehind[order[at]] = true;
        const auto block = finish(code, order[at], at + 1 < order.size() ? order[at + 1] : vm::kNone, isBehind);
        into.insert(into.end(), block.begin(), block.end());
    }
    for (const uint32_t block : code.order)
        if (isSkipped(block)) starts[block] = starts[destination(code, block)];
    for (size_t at = first; at < into.size(); ++at)
        if (goesToBlock(into[at])) into[at].fields[3] = starts[into[at].fields[3]];
    return starts;
}

}  // namespace poly8::bytecode
