// Three rewrites of the control flow graph, each one walk over the blocks:
//   fold     a branch or switch that can go only one way becomes a jump
//   merge    a block that jumps to a block with no other predecessor takes in that block's code
//   bypass   edges into a block that only jumps on go straight to its target
// Besides saving jumps, they give longer blocks to the passes that look at one block at a time.
//
// A block lists each predecessor once, in the order of its phis' operands, but may repeat a successor. A Branch goes to
// its first successor if its operand is not 0. A Switch's first operand is the selector and its first successor the
// default; operand i picks successor i. setSuccessors() and makeJump() keep the phis in step, and give a new edge an
// empty last operand. A function is pinned if it contains assembly or is entered at a label, so that control may arrive
// in it by ways that its edges do not show.
#include "backends/opt/simplify/simplify_control_flow.hpp"

#include <algorithm>
#include <utility>
#include <vector>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

// Bypassing one arm of a switch takes time in proportion to all its targets. This is a case for every byte and the
// default; a switch with more keeps its empty arms.
constexpr size_t kMostSwitchTargets = 257;

// switch 2: 1 -> a, 2 -> b, else c    ->  jump b
// switch x: 1 -> c, else c            ->  jump c
// switch x: 1 -> a, 2 -> c, else c    ->  branch x != 1 -> c, a
bool foldSwitch(Function& function, BlockId block) {
    const ValueId id = function.terminator(block);
    const std::vector<ValueId> operands = function[id].operands;
    const std::vector<BlockId> targets = function[block].successors;
    const ValueId selector = operands[0];
    const BlockId otherwise = targets[0];

    // A function has one value for each distinct constant, so equal ones have the same id.
    if (function.isConstant(selector)) {
        const auto match = std::find(operands.begin() + 1, operands.end(), selector);
        makeJump(function, block, match == operands.end() ? otherwise : targets[match - operands.begin()]);
        return true;
    }

    // Cases that lead to the default do not count. Two cases with one target do count as two, since a single comparison
    // cannot test for both.
    const auto differsFromDefault = [&](BlockId target) { return target != otherwise; };
    const auto cases = std::ranges::count_if(targets, differsFromDefault);
    if (cases > 1) return false;
    if (cases == 0) {
        makeJump(function, block, otherwise);
        return true;
    }

    // The set of successors stays the same, so no phi changes. The test is != so that the default remains the first
    // successor.
    const auto only = std::ranges::find_if(targets, differsFromDefault) - targets.begin();
    const ValueId differs = Inserter::atEnd(function, block).add(Op::Ne, Type::I8, {selector, operands[only]});
    function[id].op = Op::Branch;
    function[id].operands = {differs};
    function[block].successors = {otherwise, targets[only]};
    return true;
}

bool foldTerminator(Function& function, BlockId block) {
    const Instruction& terminator = function[function.terminator(block)];
    if (terminator.op == Op::Switch) return foldSwitch(function, block);
    if (terminator.op != Op::Branch) return false;

    const ValueId condition = terminator.operands[0];
    const std::vector<BlockId>& targets = function[block].successors;
    if (targets[0] != targets[1] && !function.isConstant(condition)) return false;

    // A constant 0 takes the second target and any other the first. If the targets are equal, either will do.
    makeJump(function, block, targets[function.isConstant(condition, 0) ? 1 : 0]);
    return true;
}

// a: ... jump b    b: code    ->  a: ... code, if nothing else goes to b.
bool mergeSuccessor(Function& function, BlockId block, Replacements& replacements) {
    if (function[function.terminator(block)].op != Op::Jump) return false;
    const BlockId next = function[block].successors[0];
    if (next == block || function[next].predecessors.size() != 1) return false;

    markRemoved(function, function.terminator(block));
    function[block].code.pop_back();
    for (const ValueId id : function[next].code) {
        // With one predecessor, a phi is its one operand.
        if (function[id].op == Op::Phi) {
            replacements.replace(id, function[id].operands[0]);
            continue;
        }
        function[id].block = block;
        function[block].code.push_back(id);
    }

    // Replacing a predecessor in its place keeps the successors' phis right.
    function[block].successors = std::move(function[next].successors);
    for (const BlockId after : function[block].successors)
        std::ranges::replace(function[after].predecessors, next, block);
    function[next] = {.removed = true};
    return true;
}

// In reverse postorder the first block of a chain comes first, and takes in all the others, so no code moves twice.
bool mergeBlocks(Function& function, const std::vector<BlockId>& order) {
    Replacements replacements(function);
    bool changed = false;
    for (const BlockId block : order)
        while (!function[block].removed && mergeSuccessor(function, block, replacements)) changed = true;
    replacements.apply();
    return changed;
}

// Whether the block holds only a jump, and phis that only its target's phis use. Any other user would be left without
// a definition once the block is bypassed.
bool isForwardingBlock(const Function& function, BlockId block, const std::vector<uint32_t>& uses) {
    const std::vector<ValueId>& code = function[block].code;
    if (function[code.back()].op != Op::Jump) return false;
    const size_t phis = phiCount(function, block);
    if (phis + 1 != code.size()) return false;

    const BlockId target = function[block].successors[0];

    // An empty endless loop has nowhere to forward to, and the entry has no edges that could go past it.
    if (target == block || block == BlockId::Entry) return false;
    if (phis == 0) return true;

    // There are no lists of users, so the uses by the target's phis are counted, and compared with all that there are.
    size_t allUses = 0;
    for (size_t at = 0; at < phis; ++at) allUses += uses[index(code[at])];

    size_t usesByTarget = 0;
    const size_t edge = predecessorIndex(function, target, block);
    for (size_t at = 0, count = phiCount(function, target); at < count; ++at) {
        const ValueId passed = function[function[target].code[at]].operands[edge];
        if (function[passed].block == block) ++usesByTarget;
    }
    return usesByTarget == allUses;
}

// from -> block -> target    ->  from -> target
bool bypass(Function& function, BlockId block, BlockId from, std::vector<uint32_t>& uses) {
    if (function[from].successors.size() > kMostSwitchTargets) return false;
    const BlockId target = function[block].successors[0];
    const size_t edge = predecessorIndex(function, target, block);
    const bool hasEdgeAlready = std::ranges::count(function[from].successors, target) != 0;

    // What the target's phis get by way of `from` and the block. If that is one of the block's own phis, it is what
    // that phi gets from `from`. A phi has one operand for each predecessor, so if `from` also goes to the target
    // directly with other values, the block is needed to tell the two ways apart.
    std::vector<ValueId> values;
    for (size_t at = 0, count = phiCount(function, target); at < count; ++at) {
        const ValueId phi = function[target].code[at];
        const ValueId passed = function[phi].operands[edge];
        values.push_back(function[passed].block == block ? incoming(function, passed, from) : passed);
        if (hasEdgeAlready && values.back() != incoming(function, phi, from)) return false;
    }

    std::vector<BlockId> targets = function[from].successors;
    std::ranges::replace(targets, block, target);
    setSuccessors(function, from, std::move(targets));

    // Two of its ways now lead to the same place, which may make its test needless.
    if (hasEdgeAlready) {
        foldTerminator(function, from);
        return true;
    }

    // The new edge is each phi's last. The counts must follow, since `from` may itself be a forwarding block that is
    // looked at later. Uses that are lost are not taken off, which can only keep a block from being bypassed.
    for (size_t at = 0; at < values.size(); ++at) {
        function[function[target].code[at]].operands.back() = values[at];
        if (index(values[at]) < uses.size()) ++uses[index(values[at])];
    }
    return true;
}

// By block: whether an edge goes back to it in reverse postorder. That is cheaper to find than the loops themselves.
std::vector<bool> findLoopHeaders(const Function& function, const std::vector<BlockId>& order) {
    std::vector<bool> isHeader(function.blocks.size());
    std::vector<bool> isVisited(function.blocks.size());
    for (const BlockId block : order) {
        isVisited[index(block)] = true;
        for (const BlockId next : function[block].successors)
            if (isVisited[index(next)]) isHeader[index(next)] = true;
    }
    return isHeader;
}

bool bypassEmptyBlocks(Function& function, const std::vector<BlockId>& order) {
    std::vector<uint32_t> uses = useCounts(function);
    const std::vector<bool> isHeader = findLoopHeaders(function, order);

    // Backwards, so that in a chain of empty blocks each already jumps to the end of the chain.
    bool changed = false;
    for (auto at = order.rbegin(); at != order.rend(); ++at) {
        const BlockId block = *at;
        if (function[block].removed || isHeader[index(block)] || !isForwardingBlock(function, block, uses)) continue;

        // Loops keep their form: bypassing an empty header would fuse two nested loops, and a block that gathers
        // several edges to a header is its preheader or its single latch.
        const bool gathersEdgesToHeader =
            isHeader[index(function[block].successors[0])] && function[block].predecessors.size() > 1;
        if (gathersEdgesToHeader) continue;

        const std::vector<BlockId> sources = function[block].predecessors;
        for (const BlockId from : sources) changed |= bypass(function, block, from, uses);
    }
    return changed;
}

}  // namespace

bool simplifyControlFlow(Function& function) {
    bool changed = false;
    for (const BlockId block : function.blockIds()) changed |= foldTerminator(function, block);
    if (changed) removeUnreachableBlocks(function);

    // Assembly may jump to a pinned function's labels, or fall from one of its blocks into the next.
    if (function.is(Pinned) || function.blocks.size() == 1) return changed;

    const std::vector<BlockId> order = reversePostorder(function);
    changed |= mergeBlocks(function, order);
    if (!bypassEmptyBlocks(function, order)) return changed;

    // The bypassed blocks are unreachable, and their targets may be down to one predecessor.
    removeUnreachableBlocks(function);
    mergeBlocks(function, order);
    return true;
}

}  // namespace poly8::opt
