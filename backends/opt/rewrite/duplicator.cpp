// duplicate() copies the instructions, points the copies' operands at each other, and wires up the edges. finish()
// treats each copied value as a variable that its original and its copies assign, and has SsaBuilder place the phis.
//
// A region is the list of blocks that one call copies, and its head is the first of them. copyOf() gives back whatever
// lies outside the last region, so `copyOf(x) == x` asks whether x does. Constants and addresses stand in no block
// (BlockId::None), and so are outside every region. A removed instruction has that block too.
#include "backends/opt/rewrite/duplicator.hpp"

#include <algorithm>
#include <utility>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/ssa_builder.hpp"

namespace poly8::opt {
namespace {

// Makes each use of `original` name the definition that reaches it, of those that the builder has been given.
void repairUses(Function& function, const Uses& uses, SsaBuilder& builder, ValueId original) {
    const BlockId home = function[original].block;
    for (const ValueId user : uses.of(original)) {
        const BlockId block = function[user].block;
        const bool isPhi = function[user].op == Op::Phi;

        // A user that follows the original in its own block can see nothing else. In any other block, the definition at
        // its entry is the right one: a copy's users in the copied block name that copy already.
        if (!isPhi && block == home) continue;

        // A phi uses its operand at the end of the predecessor. The builder may add phis, which moves the
        // instructions, so no reference to the user is held across it.
        for (size_t at = 0; at < function[user].operands.size(); ++at) {
            if (function[user].operands[at] != original) continue;
            const ValueId reaching = isPhi ? builder.atEnd(function[block].predecessors[at]) : builder.atEntry(block);
            function[user].operands[at] = reaching;
        }
    }
}

}  // namespace

BlockId Duplicator::copyOf(BlockId block) const {
    const bool isInRegion = index(block) < blockCopies.size() && blockCopies[index(block)] != BlockId::None;
    return isInRegion ? blockCopies[index(block)] : block;
}

ValueId Duplicator::copyOf(ValueId value) const {
    const BlockId home = function[value].block;
    return copyOf(home) != home ? valueCopies[index(value)] : value;
}

void Duplicator::duplicate(std::span<const BlockId> region, const std::vector<BlockId>& sources) {
    hasCopied = true;
    copyInstructions(region);

    // The head is the only way in, so every other block has all its predecessors in the region. The head's phis and
    // predecessors come from outside, and are left to moveEdgesToCopy().
    const BlockId head = region.front();
    for (const BlockId block : region) {
        const BlockId copy = copyOf(block);
        for (const ValueId id : function[copy].code) {
            if (block == head && function[id].op == Op::Phi) continue;
            for (ValueId& operand : function[id].operands) operand = copyOf(operand);
        }
        if (block == head) continue;
        for (const BlockId from : function[block].predecessors) function[copy].predecessors.push_back(copyOf(from));
    }

    for (const BlockId block : region) connectSuccessors(block, head);
    moveEdgesToCopy(head, sources);
}

void Duplicator::copyInstructions(std::span<const BlockId> region) {
    // Only the last region's entries are cleared, so that a copy costs no more than its own size.
    for (const BlockId block : lastRegion) blockCopies[index(block)] = BlockId::None;
    lastRegion.assign(region.begin(), region.end());
    blockCopies.resize(function.blocks.size(), BlockId::None);
    valueCopies.resize(function.values.size());

    for (const BlockId block : region) {
        const BlockId blockCopy = function.addBlock();
        blockCopies[index(block)] = blockCopy;
        for (const ValueId id : function[block].code) {
            Instruction instruction = function[id];
            instruction.block = blockCopy;
            const ValueId copy = function.add(std::move(instruction));
            function[blockCopy].code.push_back(copy);
            valueCopies[index(id)] = copy;
            if (function[id].type != Type::Void) copies.push_back({id, copy});
        }
    }
}

void Duplicator::connectSuccessors(BlockId original, BlockId head) {
    const BlockId copy = copyOf(original);
    for (const BlockId next : function[original].successors) {
        // An edge to the head is a loop's back edge. The copy's goes to the original head, so that the copy is one
        // peeled trip and no second loop.
        const bool leavesCopy = next == head || copyOf(next) == next;
        function[copy].successors.push_back(leavesCopy ? next : copyOf(next));
        if (!leavesCopy) continue;

        // A switch may name a target several times, but is its predecessor only once.
        std::vector<BlockId>& predecessors = function[next].predecessors;
        if (!predecessors.empty() && predecessors.back() == copy) continue;

        // The target's phis get from the copy the counterpart of what they get from the original.
        const size_t at = predecessorIndex(function, next, original);
        predecessors.push_back(copy);
        for (size_t number = 0, count = phiCount(function, next); number < count; ++number) {
            std::vector<ValueId>& operands = function[function[next].code[number]].operands;
            operands.push_back(copyOf(operands[at]));
        }
    }
}

// Each edge takes its phi operands along, from the head's phis to their copies.
void Duplicator::moveEdgesToCopy(BlockId head, const std::vector<BlockId>& sources) {
    const BlockId copy = copyOf(head);
    const size_t phis = phiCount(function, head);
    for (size_t number = 0; number < phis; ++number) function[function[copy].code[number]].operands.clear();

    for (const BlockId source : sources) {
        const auto at = static_cast<ptrdiff_t>(predecessorIndex(function, head, source));
        function[head].predecessors.erase(function[head].predecessors.begin() + at);
        function[copy].predecessors.push_back(source);
        std::ranges::replace(function[source].successors, head, copy);

        for (size_t number = 0; number < phis; ++number) {
            std::vector<ValueId>& operands = function[function[head].code[number]].operands;
            function[function[copy].code[number]].operands.push_back(operands[at]);
            operands.erase(operands.begin() + at);
        }
    }
}

bool Duplicator::finish() {
    if (!hasCopied) return false;

    removeUnreachableBlocks(function);
    const Dominators dominators(function);
    const Uses uses(function);
    SsaBuilder builder(function, dominators);

    // Sorting brings all the copies of one original together.
    std::ranges::sort(copies);
    for (auto next = copies.begin(); next != copies.end();) {
        const ValueId original = next->original;

        // The original dominated its uses, so some definition reaches each of them, and the initial value is never
        // used. Definitions that have gone with an unreachable block do not count.
        builder.begin(function.constant(function[original].type, 0));
        const auto define = [&](ValueId value) {
            if (function[value].block != BlockId::None) builder.define(function[value].block, value);
        };
        define(original);
        for (; next != copies.end() && next->original == original; ++next) define(next->copy);

        repairUses(function, uses, builder, original);
    }
    return true;
}

}  // namespace poly8::opt
