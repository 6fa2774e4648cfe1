// These edits may be called in the middle of a pass, so they accept a function that is not quite in order: a block may
// still list instructions that are marked as removed or have moved, and a phi may still lack operands.
#include "backends/ir/edit.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "support/internal_error.hpp"

namespace poly8::ir {
namespace {

bool contains(const std::vector<BlockId>& blocks, BlockId block) {
    return std::ranges::find(blocks, block) != blocks.end();
}

// Visits the phis at the top of the block, even those that are marked as removed, so that all stay in step with the
// predecessors. Another instruction that only waits to be swept out does not end the phis.
template <typename Action>
void forEachPhi(Function& function, BlockId block, Action action) {
    for (const ValueId id : function[block].code) {
        Instruction& instruction = function[id];
        if (instruction.op == Op::Phi)
            action(instruction);
        else if (instruction.block == block)
            break;
    }
}

// Removes one end of an edge, and the phis' operands for it. It may be gone already, since a block can be named several
// times among a terminator's successors.
void dropPredecessor(Function& function, BlockId block, BlockId predecessor) {
    std::vector<BlockId>& predecessors = function[block].predecessors;
    const auto at = std::ranges::find(predecessors, predecessor) - predecessors.begin();
    if (at == std::ssize(predecessors)) return;

    predecessors.erase(predecessors.begin() + at);
    forEachPhi(function, block, [&](Instruction& phi) {
        if (at < std::ssize(phi.operands)) phi.operands.erase(phi.operands.begin() + at);
    });
}

// A Jump with the source position of the code next to it, for listings and the debugger.
Instruction jumpLike(const Instruction& neighbour) {
    return {.op = Op::Jump, .inlinedAt = neighbour.inlinedAt, .span = neighbour.span};
}

// Control may arrive here without an edge. Assembly may define labels, and stands only in Pinned functions.
bool isEntryPoint(const Function& function, BlockId block) {
    if (block == BlockId::Entry || function[block].label != SymbolId::None) return true;
    return function.is(Pinned) &&
           std::ranges::any_of(function[block].code, [&](ValueId id) { return function[id].op == Op::Asm; });
}

// By index(BlockId): whether a path leads there from an entry point.
std::vector<bool> findReachable(const Function& function, const std::vector<BlockId>& blocks) {
    std::vector<BlockId> entryPoints;
    for (const BlockId block : blocks)
        if (isEntryPoint(function, block)) entryPoints.push_back(block);
    return function.reachedFrom(entryPoints);
}

// A block with assembly stays although no path leads to it, and the code before its assembly may use a value from a
// block that has gone. That code cannot run, since the block is entered only at a label in the assembly, so any value
// will do.
void replaceRemovedOperands(Function& function, const std::set<ValueId>& gone) {
    for (const Block& block : function.blocks) {
        for (const ValueId id : block.code) {
            if (function[id].block == BlockId::None) continue;

            // A new constant may move the instructions in memory, so no reference to one is held.
            for (size_t at = 0; at < function[id].operands.size(); ++at) {
                const ValueId operand = function[id].operands[at];
                if (!gone.contains(operand)) continue;
                const ValueId zero = function.constant(function[operand].type, 0);
                function[id].operands[at] = zero;
            }
        }
    }
}

}  // namespace

ValueId insert(Function& function, BlockId block, size_t position, Instruction instruction) {
    instruction.block = block;
    const ValueId id = function.add(std::move(instruction));
    std::vector<ValueId>& code = function[block].code;
    code.insert(code.begin() + static_cast<ptrdiff_t>(position), id);
    return id;
}

ValueId insertBeforeTerminator(Function& function, BlockId block, Instruction instruction) {
    return insert(function, block, function[block].code.size() - 1, std::move(instruction));
}

void sweep(Function& function) {
    for (size_t at = 0; at < function.blocks.size(); ++at)
        std::erase_if(function.blocks[at].code, [&](ValueId id) { return index(function[id].block) != at; });
}

void replaceUses(Function& function, std::span<const ValueId> replacements) {
    const auto isReplaced = [&](ValueId id) {
        if (index(id) >= replacements.size()) return false;
        return replacements[index(id)] != ValueId::None && replacements[index(id)] != id;
    };

    for (const Block& block : function.blocks)
        for (const ValueId id : block.code)
            for (ValueId& operand : function[id].operands)
                while (isReplaced(operand)) operand = replacements[index(operand)];
}

size_t phiCount(const Function& function, BlockId block) {
    const std::vector<ValueId>& code = function[block].code;
    return std::ranges::find_if(code, [&](ValueId id) { return function[id].op != Op::Phi; }) - code.begin();
}

size_t predecessorIndex(const Function& function, BlockId block, BlockId predecessor) {
    const std::vector<BlockId>& predecessors = function[block].predecessors;
    const auto found = std::ranges::find(predecessors, predecessor);
    ensure(found != predecessors.end(), "a block is not a predecessor");
    return found - predecessors.begin();
}

ValueId incoming(const Function& function, ValueId phi, BlockId predecessor) {
    return function[phi].operands[predecessorIndex(function, function[phi].block, predecessor)];
}

void setSuccessors(Function& function, BlockId block, std::vector<BlockId> successors) {
    // An edge that stays is not touched, so it keeps its phi operands.
    for (const BlockId old : function[block].successors)
        if (!contains(successors, old)) dropPredecessor(function, old, block);

    for (const BlockId next : successors) {
        if (contains(function[next].predecessors, block)) continue;
        function[next].predecessors.push_back(block);
        forEachPhi(function, next, [](Instruction& phi) { phi.operands.push_back(ValueId::None); });
    }
    function[block].successors = std::move(successors);
}

void makeJump(Function& function, BlockId block, BlockId target) {
    Instruction& terminator = function[function.terminator(block)];
    terminator.op = Op::Jump;
    terminator.immediate = 0;
    terminator.operands.clear();
    setSuccessors(function, block, {target});
}

BlockId splitEdge(Function& function, BlockId from, BlockId to) {
    const BlockId middle = function.addBlock();
    insert(function, middle, 0, jumpLike(function[function.terminator(from)]));
    function[middle].predecessors = {from};
    function[middle].successors = {to};

    // The new block takes the place of `from` among the predecessors, so the phis need no change.
    std::ranges::replace(function[from].successors, to, middle);
    std::ranges::replace(function[to].predecessors, from, middle);
    return middle;
}

BlockId splitBlock(Function& function, BlockId block, size_t position) {
    // An instruction that waits to be swept out keeps its mark.
    const BlockId rest = function.addBlock();
    std::vector<ValueId>& code = function[block].code;
    function[rest].code.assign(code.begin() + static_cast<ptrdiff_t>(position), code.end());
    code.resize(position);
    for (const ValueId id : function[rest].code)
        if (function[id].block == block) function[id].block = rest;

    // The new block takes the old one's place among its successors' predecessors, so their phis need no change.
    function[rest].successors = std::exchange(function[block].successors, {rest});
    for (const BlockId next : function[rest].successors) std::ranges::replace(function[next].predecessors, block, rest);

    function[rest].predecessors = {block};
    insert(function, block, position, jumpLike(function[function[rest].code.front()]));
    return rest;
}

bool removeUnreachableBlocks(Function& function) {
    const std::vector<BlockId> blocks = function.blockIds();
    const std::vector<bool> reached = findReachable(function, blocks);

    // Only in a Pinned function can an instruction that stays use a value that goes. Elsewhere a definition dominates
    // its uses, and so is reached if they are.
    std::set<ValueId> gone;
    bool changed = false;
    for (const BlockId block : blocks) {
        if (reached[index(block)]) continue;

        for (const BlockId next : function[block].successors)
            if (reached[index(next)]) dropPredecessor(function, next, block);

        for (const ValueId id : function[block].code) {
            if (function[id].block != block) continue;  // it has moved to a block that may stay
            markRemoved(function, id);
            if (function.is(Pinned)) gone.insert(id);
        }
        function[block] = {.removed = true};
        changed = true;
    }

    if (!gone.empty()) replaceRemovedOperands(function, gone);
    return changed;
}

}  // namespace poly8::ir
