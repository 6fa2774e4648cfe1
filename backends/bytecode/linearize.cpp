// Lays a function's blocks out as one list of VM instructions, and turns targets from blocks into indexes of that list.
//
// Each block comes with an explicit Jump to its successor, or to the second of two. To the interpreter a jump costs as
// much as any instruction, so as many as possible are removed: by threading jumps to jumps, copying short blocks,
// inverting branches and falling through. Last, a loop's step is fused with its branch.
#include <algorithm>

#include "backends/bytecode/code.hpp"

namespace poly8::bytecode {
namespace {

using vm::Opcode;

// Threading gives up after this many jumps, which only leaves a jump in. An empty endless loop needs such a limit.
constexpr int kLongestJumpChain = 16;

// In instructions. It is enough for a loop's step, branch and jump, or for the move of a result and a return.
constexpr size_t kLongestCopiedBlock = 3;

// The branch that is taken exactly when another is not.
struct Inverse {
    Opcode opcode;
    bool swapsOperands;  // the VM has no > or >=, so `not a < b` is `b <= a`
};

// Null unless the opcode is a branch on two registers.
std::optional<Inverse> inverseOf(Opcode opcode) {
    const auto plain = [](Opcode other) { return Inverse{.opcode = other, .swapsOperands = false}; };
    const auto swapped = [](Opcode other) { return Inverse{.opcode = other, .swapsOperands = true}; };
    switch (opcode) {
        case Opcode::IfEq: return plain(Opcode::IfNe);
        case Opcode::IfNe: return plain(Opcode::IfEq);
        case Opcode::IfAny: return plain(Opcode::IfNone);
        case Opcode::IfNone: return plain(Opcode::IfAny);
        case Opcode::IfULt: return swapped(Opcode::IfULe);
        case Opcode::IfULe: return swapped(Opcode::IfULt);
        case Opcode::IfSLt8: return swapped(Opcode::IfSLe8);
        case Opcode::IfSLt16: return swapped(Opcode::IfSLe16);
        case Opcode::IfSLt32: return swapped(Opcode::IfSLe32);
        case Opcode::IfSLe8: return swapped(Opcode::IfSLt8);
        case Opcode::IfSLe16: return swapped(Opcode::IfSLt16);
        case Opcode::IfSLe32: return swapped(Opcode::IfSLt32);
        default: return std::nullopt;
    }
}

// Null unless the opcode is an addition.
std::optional<Opcode> loopOpcodeFor(Opcode add) {
    switch (add) {
        case Opcode::Add8: return Opcode::Loop8;
        case Opcode::Add16: return Opcode::Loop16;
        case Opcode::Add32: return Opcode::Loop32;
        default: return std::nullopt;
    }
}

//   add.b  i, i, step
//   if.ne  i, end, body      ->      loop.b  i, step, end, body
void fuseLoopStep(Instructions& block) {
    const auto branch = std::ranges::find_if(block, goesToBlock);
    if (branch == block.begin() || branch == block.end() || branch->opcode != Opcode::IfNe) return;

    const auto add = std::prev(branch);
    const std::optional<Opcode> loop = loopOpcodeFor(add->opcode);
    const uint32_t counter = add->fields[0];
    const bool stepsInPlace = loop && add->fields[1] == counter;
    if (!stepsInPlace) return;

    // The counter may be on either side of the comparison.
    if (branch->fields[1] == counter) std::swap(branch->fields[0], branch->fields[1]);
    if (branch->fields[0] != counter) return;

    const uint32_t step = add->fields[2];
    const uint32_t end = branch->fields[1];
    branch->opcode = *loop;
    branch->fields = {counter, step, end, branch->fields[kTarget]};
    block.erase(add);
}

// Most such blocks are split edges whose moves were all coalesced.
bool isOnlyJump(const Instructions& block) { return block.size() == 1 && block[0].opcode == Opcode::Jump; }

class Linearizer {
public:
    explicit Linearizer(const Code& code) : code(code), isLaidOut(code.blocks.size()) {}

    std::vector<uint32_t> appendTo(Instructions& into) {
        std::vector<uint32_t> order = code.order;
        std::erase_if(order, [&](uint32_t block) { return isBypassed(block); });

        const size_t first = into.size();
        std::vector<uint32_t> starts(code.blocks.size());
        for (size_t at = 0; at < order.size(); ++at) {
            starts[order[at]] = into.size();
            isLaidOut[order[at]] = true;
            const Instructions block = finalForm(order[at], at + 1 < order.size() ? order[at + 1] : vm::kNone);
            into.insert(into.end(), block.begin(), block.end());
        }

        // A block that was left out may still have a label whose address is taken.
        for (const uint32_t block : code.order)
            if (isBypassed(block)) starts[block] = starts[destinationOf(block)];

        for (size_t at = first; at < into.size(); ++at)
            if (goesToBlock(into[at])) into[at].fields[kTarget] = starts[into[at].fields[kTarget]];
        return starts;
    }

private:
    // Where a jump to the block ends up, through blocks that do nothing but jump.
    uint32_t destinationOf(uint32_t block) const {
        for (int count = 0; count < kLongestJumpChain && isOnlyJump(code.blocks[block]); ++count)
            block = code.blocks[block][0].fields[kTarget];
        return block;
    }

    // Whether all jumps to the block are threaded past it. The entry must stay first, and a chain that does not end
    // needs its blocks.
    bool isBypassed(uint32_t block) const {
        return block != code.order.front() && isOnlyJump(code.blocks[block]) &&
               !isOnlyJump(code.blocks[destinationOf(block)]);
    }

    // The block as it is to stand before the block `next`.
    Instructions finalForm(uint32_t number, uint32_t next) const {
        Instructions block = code.blocks[number];

        // This may be asked before the tail is copied, since a block with a table is too long to be copied.
        const bool hasTable = std::ranges::count(block, Opcode::Table, &vm::Instruction::opcode) != 0;
        duplicateTail(block, next);
        for (vm::Instruction& instruction : block)
            if (goesToBlock(instruction)) instruction.fields[kTarget] = destinationOf(instruction.fields[kTarget]);

        // The jumps after a Table are its rows, and must all stay.
        if (hasTable || block.back().opcode != Opcode::Jump) return block;

        orientBranch(block, next);
        if (block.back().fields[kTarget] == next) block.pop_back();
        fuseLoopStep(block);
        return block;
    }

    // If the block's only way out is a jump to a short block that does not follow it, a copy of that replaces the jump.
    // At the end of a loop's body this rotates the loop:
    //
    //   jump  test      ->      if.ult  i, n, body
    //                           jump    exit
    void duplicateTail(Instructions& block, uint32_t next) const {
        if (block.back().opcode != Opcode::Jump || std::ranges::count_if(block, goesToBlock) != 1) return;

        const uint32_t target = destinationOf(block.back().fields[kTarget]);
        const Instructions& tail = code.blocks[target];
        if (target == next || tail.size() > kLongestCopiedBlock) return;

        block.pop_back();
        block.insert(block.end(), tail.begin(), tail.end());
    }

    //   if.eq  a, b, one                if.ne  a, b, other
    //   jump   other           ->       jump   one
    //
    // That pays if `one` comes next, since the jump then falls away. It also pays if only `other` lies behind: that is
    // a loop's back edge, which should be the way that takes a single instruction.
    void orientBranch(Instructions& block, uint32_t next) const {
        if (block.size() < 2) return;
        vm::Instruction& branch = block[block.size() - 2];
        const std::optional<Inverse> inverse = inverseOf(branch.opcode);
        if (!inverse) return;

        uint32_t& taken = branch.fields[kTarget];
        uint32_t& otherwise = block.back().fields[kTarget];
        const bool jumpIsBackEdge = otherwise != next && isLaidOut[otherwise] && !isLaidOut[taken];
        if (taken != next && !jumpIsBackEdge) return;

        branch.opcode = inverse->opcode;
        if (inverse->swapsOperands) std::swap(branch.fields[0], branch.fields[1]);
        std::swap(taken, otherwise);
    }

    const Code& code;
    std::vector<bool> isLaidOut;  // by block; the present one counts
};

}  // namespace

std::vector<uint32_t> linearize(const Code& code, Instructions& into) { return Linearizer(code).appendTo(into); }

}  // namespace poly8::bytecode
