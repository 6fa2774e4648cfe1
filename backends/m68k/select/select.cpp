// The part of instruction selection that makes blocks and edges, and takes the function out of SSA form.
//
// IR block N becomes block N of the routine, and further blocks follow those. A phi becomes two copies, through a
// register of its own (Sreedhar and others, "Translating out of static single assignment form", method I):
//
//     b1: x = phi b0 a, b2 b     ->     b0: move a,t; bra b1      b2: move b,t; bra b1      b1: move t,x
//
// So phis that exchange their values need no special care. Coalescing removes the copies that are not needed.
//
// Every critical edge gets a block of its own, but in a pinned function only one that has copies. That is where the
// copies go, and it gives the allocator a place for its stores on each way out of a loop. Those that stay empty are
// removed after allocation.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A byte or
// word is held at a wider size if its register is kept zero above the value. A value is folded if it is computed as
// part of its only user, as a load is that becomes a memory operand. A function is pinned if assembly or other subs
// depend on its insides, and may jump into it. A preheader is the only block that leads into a loop, and takes the code
// that later passes hoist.
//
// `irBlock` is the IR block at hand, and `current` the routine's block that emit() appends to. copy() moves a value
// into a register, zero-extended to the given size. test() emits a comparison, and gives the condition that is then
// true in the flags. A block that `hasOutsideEntry` may be reached by a jump that the routine does not show.
#include <algorithm>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/m68k/passes.hpp"
#include "backends/m68k/select/extension.hpp"
#include "backends/m68k/select/selector.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;
using ir::Op;

// For size, a byte counts the same wherever it is, so every block weighs about 1. A loop adds a little, to win ties.
constexpr double kWeightPerLoopForSize = 1.0 / 16;

// How often a branch is guessed to go to the header of a loop that it is in.
constexpr double kShareOfBackEdge = 0.9;

uint32_t numberOf(analysis::LoopId loop) { return loop == analysis::LoopId::None ? kNone : ir::index(loop); }

}  // namespace

Selector::Selector(Linkage& linkage, ir::FunctionId self)
    : linkage(linkage),
      module(linkage.module),
      self(self),
      function(module[self]),
      dominators(function),
      loops(function, dominators),
      ranges(module, function, dominators, loops),
      frequencies(analysis::blockFrequencies(function, dominators, loops)),
      useCounts(analysis::useCounts(function)),
      registers(function.values.size(), kNoRegister),
      phiInputs(function.values.size(), kNoRegister),
      folded(function.values.size()),
      pointers(function.values.size()) {
    routine.pinned = function.is(ir::Pinned);
    if (module.settings.optimization == Optimization::Size) {
        routine.costs = kForSize;
        for (const ir::BlockId block : function.blockIds())
            frequencies[index(block)] = 1 + kWeightPerLoopForSize * loops.depth(block);
    }
    heldSizes = findExtensions(module, function, ranges, frequencies);
}

Routine Selector::run() {
    addBlocks();
    findPointers();
    for (const ir::BlockId block : function.blockIds()) selectBlock(block);

    // Assembly may jump into the middle of a pinned function's loop, past anything that is put before it.
    if (!routine.pinned) findPreheaders();
    return std::move(routine);
}

void Selector::addBlocks() {
    for (const analysis::Loop& loop : loops.all())
        routine.loops.push_back({.header = index(loop.header), .parent = numberOf(loop.parent), .depth = loop.depth});

    routine.blocks.resize(function.blocks.size());
    for (const ir::BlockId id : function.blockIds()) {
        Block& block = routine.blocks[index(id)];
        block.frequency = frequencies[index(id)];
        block.loop = numberOf(loops.loopOf(id));
        if (function[id].label != ir::SymbolId::None) {
            block.label = linkage.builder.symbol(function[id].label);
            block.hasOutsideEntry = true;
        }

        for (const ValueId value : function[id].code) {
            // Assembly may define labels of its own.
            block.hasOutsideEntry |= function[value].op == Op::Asm;
            if (function[value].op == Op::Phi) phiInputs[index(value)] = routine.newRegister();
        }
    }
}

// This runs last, because a preheader may be a block that was put on an edge.
void Selector::findPreheaders() {
    const auto predecessors = routine.predecessors();
    for (uint32_t number = 0; number < routine.loops.size(); ++number) {
        Loop& loop = routine.loops[number];
        std::vector<uint32_t> entries = predecessors[loop.header];
        std::erase_if(entries, [&](uint32_t block) { return routine.contains(number, block); });

        // A block that ends in a plain jump leads nowhere else, so what is put there runs only on the way into the
        // loop.
        if (entries.size() == 1 && routine.blocks[entries[0]].endsIn(Bra)) loop.preheader = entries[0];
    }
}

uint32_t Selector::addBlock(double frequency, uint32_t loop) {
    routine.blocks.push_back({.frequency = frequency, .loop = loop});
    return static_cast<uint32_t>(routine.blocks.size() - 1);
}

void Selector::selectBlock(ir::BlockId block) {
    irBlock = block;
    current = index(block);

    // What one block computes for reuse need not dominate the next, so these start afresh.
    edges.clear();
    zeroExtensions.clear();
    sharedTemporaries.clear();
    divisions.clear();
    findFolded(block);

    const std::vector<ValueId>& code = function[block].code;
    if (block == ir::BlockId::Entry) receiveParameters(code);

    for (size_t at = 0; at < code.size(); ++at) {
        // An instruction without a position of its own is charged to the one before it.
        const ir::Instruction& instruction = function[code[at]];
        if (instruction.span.valid()) span = instruction.span;

        // A call takes the Result and Flag instructions after it along. A folded value waits for its user.
        if (has(instruction.op, ir::Calls))
            selectCall(std::span(code).subspan(at));
        else if (!isFolded(code[at]))
            selectInstruction(code[at]);
    }
}

void Selector::selectInstruction(ValueId id) {
    const ir::Instruction& instruction = function[id];

    switch (instruction.op) {
        // These were received on entry, or with their call.
        case Op::Param:
        case Op::Result:
        case Op::Flag: return;

        // At the held size, so that the zeros which the predecessors have put above the value come along.
        case Op::Phi: emit(Move, heldSize(id), in(phiInputs[index(id)]), in(registerOf(id))); return;
        case Op::Store: {
            const Place target = addressOf(instruction);
            const ValueId stored = instruction.operands[ir::kStored];
            emit(Move, size(stored), operand(stored), target);
            return;
        }
        case Op::Push: emit(Move, size(instruction.operands[0]), operand(instruction.operands[0]), kPush); return;

        // A block with one successor needs no block on its edge.
        case Op::Jump: {
            const ir::BlockId target = function[irBlock].successors[0];
            copyToPhis(target);
            return jumpTo(index(target));
        }
        case Op::Branch: return selectBranch(instruction);
        case Op::Switch: return selectSwitch(instruction);
        case Op::Return: return selectReturn(instruction);
        case Op::Goto: return selectGoto(instruction.operands[0]);
        // Nop is a dead end, for which no code is written. Trap occurs only in code for the VM.
        case Op::Trap:
        case Op::Unreachable: emit(Nop, Size::None, {}, {}); return;

        default: return selectValue(id);
    }
}

void Selector::selectBranch(const ir::Instruction& branch) {
    const std::vector<ir::BlockId>& successors = function[irBlock].successors;

    // The test is made even if both ways lead to one block, because it may hold a folded read of a device.
    const Condition condition = test(branch.operands[0]);
    const uint32_t ifTrue = edgeTo(successors[0]);
    if (successors[0] == successors[1]) return jumpTo(ifTrue);

    branchTo(condition, ifTrue, edgeTo(successors[1]));
}

void Selector::jumpTo(uint32_t block) {
    emit(Bra, Size::None, {}, {});
    routine.blocks[current].successors = {block};
}

void Selector::branchTo(Condition condition, uint32_t taken, uint32_t otherwise) {
    emit(Bcc, Size::None, {}, {}).condition = condition;
    routine.blocks[current].successors = {taken, otherwise};
}

void Selector::copyToPhis(ir::BlockId target) {
    const size_t count = ir::phiCount(function, target);
    if (count == 0) return;

    const size_t way = ir::predecessorIndex(function, target, irBlock);
    for (size_t at = 0; at < count; ++at) {
        const ValueId phi = function[target].code[at];
        copy(function[phi].operands[way], phiInputs[index(phi)], heldSize(phi));
    }
}

// The block to branch to in order to reach `target`: a new one on the edge, or else the target itself.
uint32_t Selector::edgeTo(ir::BlockId target) {
    const auto [entry, isNew] = edges.try_emplace(target, index(target));
    if (!isNew) return entry->second;

    // Copies for phis must run on this edge alone. So must the stores that the allocator adds where a loop is left, but
    // a target with one predecessor can take those itself. The allocator adds them only for loops that have a
    // preheader, and so never in a pinned function.
    const bool hasPhis = function[function[target].code.front()].op == Op::Phi;
    const bool mayGetSpillCode = !routine.pinned && function[target].predecessors.size() != 1;
    if (!hasPhis && !mayGetSpillCode) return entry->second;

    // The new block is in the innermost loop that holds both ends of the edge.
    uint32_t loop = routine.blocks[index(irBlock)].loop;
    while (loop != kNone && !routine.contains(loop, index(target))) loop = routine.loops[loop].parent;

    // The IR estimates how often blocks run, and not edges. An edge runs no more often than its target.
    const bool isBackEdge = loops.isHeader(target) && loop == numberOf(loops.loopOf(target));
    const double share = isBackEdge ? kShareOfBackEdge : 1.0 / static_cast<double>(function[irBlock].successors.size());
    const double frequency = std::min(frequencies[index(irBlock)] * share, frequencies[index(target)]);
    entry->second = addBlock(frequency, loop);

    const uint32_t branching = current;
    current = entry->second;
    copyToPhis(target);
    jumpTo(index(target));
    current = branching;
    return entry->second;
}

Step& Selector::emit(Mnemonic mnemonic, Size size, const Place& source, const Place& target) {
    return routine.blocks[current].steps.emplace_back(
        Step{.mnemonic = mnemonic, .size = size, .source = source, .target = target, .span = span});
}

Register Selector::temporary(Mnemonic mnemonic, Size size, const Place& source) {
    return emit(mnemonic, size, source, in(routine.newRegister())).target.base;
}

Routine selectSteps(Linkage& linkage, ir::FunctionId function) { return Selector(linkage, function).run(); }

}  // namespace poly8::m68k
