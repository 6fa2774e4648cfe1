// Folds decided branches, drops unreachable blocks, joins straight lines, and goes round blocks that do nothing.
// A pinned function keeps its blocks, apart from those that nothing reaches.
#include "backends/opt/simplify/simplify_control_flow.hpp"

#include <algorithm>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/inserter.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kLargestSwitch = 257;  // cases; a larger one keeps its empty arms

bool foldSwitch(Function& function, BlockId block) {
    const ValueId id = function.terminator(block);
    const std::vector<ValueId> operands = function[id].operands;
    const std::vector<BlockId> targets = function[block].successors;
    if (function.isConstant(operands[0])) {
        const auto choice = std::find(operands.begin() + 1, operands.end(), operands[0]);
        makeJump(function, block, targets[choice == operands.end() ? 0 : choice - operands.begin()]);
        return true;
    }
    std::vector<ValueId> choices{operands[0]};
    std::vector<BlockId> kept{targets[0]};
    for (size_t at = 1; at < targets.size(); ++at) {
        if (targets[at] == targets[0]) continue;
        choices.push_back(operands[at]);
        kept.push_back(targets[at]);
    }
    if (kept.size() == 1) {
        makeJump(function, block, kept[0]);
    } else if (kept.size() == 2) {
        const ValueId differs = Inserter::atEnd(function, block).add(Op::Ne, Type::I8, choices);
        function[id].op = Op::Branch;
        function[id].operands = {differs};
        function[block].successors = kept;
    } else {
        return false;
    }
    return true;
}

bool foldTerminator(Function& function, BlockId block) {
    const Instruction& terminator = function[function.terminator(block)];
    if (terminator.op == Op::Switch) return foldSwitch(function, block);
    if (terminator.op != Op::Branch) return false;
    const std::vector<BlockId>& targets = function[block].successors;
    if (targets[0] != targets[1] && !function.isConstant(terminator.operands[0])) return false;
    makeJump(function, block, targets[function.isConstant(terminator.operands[0], 0) ? 1 : 0]);
    return true;
}

bool absorbSuccessor(Function& function, BlockId block, Replacements& replacements) {
    if (function[function.terminator(block)].op != Op::Jump) return false;
    const BlockId next = function[block].successors[0];
    if (next == block || function[next].predecessors.size() != 1) return false;
    markRemoved(function, function.terminator(block));
    function[block].code.pop_back();
    for (const ValueId id : function[next].code) {
        if (function[id].op == Op::Phi) {
            replacements.replace(id, function[id].operands[0]);
            continue;
        }
        function[id].block = block;
        function[block].code.push_back(id);
    }
    function[block].successors = std::move(function[next].successors);
    for (const BlockId after : function[block].successors)
        std::ranges::replace(function[after].predecessors, next, block);
    function[next] = {.removed = true};
    return true;
}

// Whether the block holds only a jump, and phis that serve only its target's phis.
bool onlyPassesOn(const Function& function, BlockId block, const std::vector<uint32_t>& counts) {
    const std::vector<ValueId>& code = function[block].code;
    if (function[code.back()].op != Op::Jump || phiCount(function, block) + 1 != code.size()) return false;
    const BlockId target = function[block].successors[0];
    if (target == block || block == BlockId::Entry) return false;
    if (code.size() == 1) return true;
    size_t uses = 0;
    for (size_t at = 0; at + 1 < code.size(); ++at) uses += counts[index(code[at])];
    const size_t edge = predecessorIndex(function, target, block);
    for (size_t at = 0, count = phiCount(function, target); at < count; ++at)
        if (function[function[function[target].code[at]].operands[edge]].block == block) --uses;
    return uses == 0;
}

// Sends `from` straight to the block's target, unless it goes there already with other values for the phis.
bool bypass(Function& function, BlockId block, BlockId from, std::vector<uint32_t>& counts) {
    if (function[from].successors.size() > kLargestSwitch) return false;
    const BlockId target = function[block].successors[0];
    const size_t edge = predecessorIndex(function, target, block);
    const bool isNew = std::ranges::count(function[from].successors, target) == 0;
    std::vector<ValueId> values;
    for (size_t at = 0, count = phiCount(function, target); at < count; ++at) {
        const ValueId phi = function[target].code[at];
        const ValueId value = function[phi].operands[edge];
        values.push_back(function[value].block == block ? incoming(function, value, from) : value);
        if (!isNew && values.back() != incoming(function, phi, from)) return false;
    }
    std::vector<BlockId> targets = function[from].successors;
    std::ranges::replace(targets, block, target);
    setSuccessors(function, from, std::move(targets));
    for (size_t at = 0; isNew && at < values.size(); ++at) {
        function[function[target].code[at]].operands.back() = values[at];
        if (index(values[at]) < counts.size()) ++counts[index(values[at])];
    }
    if (!isNew) foldTerminator(function, from);
    return true;
}

bool bypassEmptyBlocks(Function& function, const std::vector<BlockId>& order) {
    std::vector<uint32_t> counts = useCounts(function);
    std::vector<bool> isHeader(function.blocks.size());
    std::vector<bool> passed(function.blocks.size());
    for (const BlockId block : order) {
        passed[index(block)] = true;
        for (const BlockId next : function[block].successors)
            isHeader[index(next)] = isHeader[index(next)] || passed[index(next)];
    }
    bool changed = false;
    for (size_t at = order.size(); at-- > 0;) {
        const BlockId block = order[at];
        if (function[block].removed || isHeader[index(block)] || !onlyPassesOn(function, block, counts)) continue;
        // A loop keeps one way in and one way back.
        if (isHeader[index(function[block].successors[0])] && function[block].predecessors.size() > 1) continue;
        for (const BlockId from : std::vector(function[block].predecessors))
            changed |= bypass(function, block, from, counts);
    }
    return changed;
}

bool joinStraightLines(Function& function, const std::vector<BlockId>& order) {
    Replacements replacements(function);
    bool changed = false;
    for (const BlockId block : order)
        while (!function[block].removed && absorbSuccessor(function, block, replacements)) changed = true;
    replacements.apply();
    return changed;
}

}  // namespace

bool simplifyControlFlow(Function& function) {
    bool changed = false;
    for (const BlockId block : function.blockIds()) changed |= foldTerminator(function, block);
    if (changed) removeUnreachableBlocks(function);
    if (function.is(Pinned) || function.blocks.size() == 1) return changed;
    const std::vector<BlockId> order = reversePostorder(function);
    changed |= joinStraightLines(function, order);
    if (!bypassEmptyBlocks(function, order)) return changed;
    removeUnreachableBlocks(function);
    joinStraightLines(function, order);
    return true;
}

}  // namespace poly8::opt
