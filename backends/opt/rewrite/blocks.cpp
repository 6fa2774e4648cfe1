// A phi's operands stand in the order of its block's predecessors, so whatever changes the one list here changes the
// other in step.
#include "backends/opt/rewrite/blocks.hpp"

#include <algorithm>
#include <utility>

#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

// x = phi(a, b, c), where the edges of a and b now go through `middle`  ->  m = phi(a, b) there, and x = phi(c, m).
// `isMoved` is by the phi's old operand numbers. `middle` is the last predecessor of the phi's block.
void splitPhi(Function& function, ValueId phi, BlockId middle, const std::vector<bool>& isMoved) {
    std::vector<ValueId> moved;
    std::vector<ValueId> kept;
    for (size_t at = 0; at < isMoved.size(); ++at) {
        std::vector<ValueId>& operands = isMoved[at] ? moved : kept;
        operands.push_back(function[phi].operands[at]);
    }

    ValueId fromMiddle = moved[0];
    const bool allAgree = std::ranges::count(moved, moved[0]) == std::ssize(moved);
    if (!allAgree) {
        fromMiddle = addPhi(function, middle, function[phi].type);
        function[fromMiddle].operands = std::move(moved);
    }

    kept.push_back(fromMiddle);
    function[phi].operands = std::move(kept);
}

}  // namespace

ValueId addPhi(Function& function, BlockId block, Type type) {
    const Instruction& first = function[function[block].code.front()];
    return insert(function, block, 0,
                  {.op = Op::Phi,
                   .type = type,
                   .inlinedAt = first.inlinedAt,
                   .span = first.span,
                   .operands = std::vector(function[block].predecessors.size(), ValueId::None)});
}

BlockId addJumpBlock(Function& function, ValueId like) {
    const BlockId block = function.addBlock();
    insert(function, block, 0, {.op = Op::Jump, .inlinedAt = function[like].inlinedAt, .span = function[like].span});
    return block;
}

BlockId splitPredecessors(Function& function, BlockId target, const std::vector<BlockId>& sources) {
    if (sources.size() == 1) return splitEdge(function, sources[0], target);

    const BlockId middle = addJumpBlock(function, function[target].code.front());
    function[middle].successors = {target};
    for (const BlockId source : sources) std::ranges::replace(function[source].successors, target, middle);

    // Both blocks keep their predecessors in the old order, in which splitPhi() deals out the operands.
    const std::vector<BlockId> old = std::exchange(function[target].predecessors, {});
    std::vector<bool> isMoved(old.size());
    for (size_t at = 0; at < old.size(); ++at) {
        isMoved[at] = std::ranges::count(function[old[at]].successors, middle) != 0;
        function[isMoved[at] ? middle : target].predecessors.push_back(old[at]);
    }
    function[target].predecessors.push_back(middle);

    for (size_t number = 0, count = phiCount(function, target); number < count; ++number)
        splitPhi(function, function[target].code[number], middle, isMoved);
    return middle;
}

void moveToEnd(Function& function, ValueId instruction, BlockId block) {
    function[instruction].block = block;
    function[block].code.insert(function[block].code.end() - 1, instruction);
}

}  // namespace poly8::opt
