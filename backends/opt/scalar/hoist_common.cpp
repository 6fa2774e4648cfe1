// Code hoisting out of the two arms of a branch:
//
//     if c { t = x << 1; ... } else { u = x << 1; ... }    ->    t = x << 1;  if c { ... } else { ... }
//
// Value numbering cannot do this, since neither arm dominates the other. It saves the bytes of one copy, and no path
// runs more than before. Equal operations have equal operands, so those are defined above the branch or have just been
// hoisted themselves.
//
// An operation computes its value from its operands alone, and never traps. An access is Plain if it is known to reach
// only RAM that no device or interrupt handler shares. `eightBit` means the 6502.
#include "backends/opt/scalar/hoist_common.hpp"

#include <algorithm>
#include <vector>

#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

// Instructions that are looked at in each arm. They are compared in pairs, and a value from further in would have to be
// held for longer.
constexpr size_t kMostSearched = 8;

// The instructions at the start of an arm that could as well run before it.
std::vector<ValueId> candidatesIn(const Policy& policy, const Function& function, BlockId arm) {
    std::vector<ValueId> candidates;
    bool memoryMayHaveChanged = false;
    const std::vector<ValueId>& code = function[arm].code;
    for (size_t at = 0; at < std::min(code.size(), kMostSearched); ++at) {
        const Instruction& instruction = function[code[at]];
        memoryMayHaveChanged |= has(instruction.op, WritesMemory | Calls);

        // A comparison belongs beside its branch, where its result stays in the CPU's flags. And on the 6502 a load is
        // mostly an operand of its user, whereas a hoisted one takes a register.
        const bool computes = isOperation(instruction.op) && !has(instruction.op, Compares);
        const bool loads = instruction.op == Op::Load && isPlain(instruction) && !policy.eightBit;
        if (computes || (loads && !memoryMayHaveChanged)) candidates.push_back(code[at]);
    }
    return candidates;
}

bool computeTheSame(const Instruction& one, const Instruction& other, const Replacements& replacements) {
    const bool isSameOperation = one.op == other.op && one.type == other.type && one.flags == other.flags &&
                                 one.symbol == other.symbol && one.immediate == other.immediate;
    const auto resolved = [&](ValueId id) { return replacements.resolve(id); };
    return isSameOperation && std::ranges::equal(one.operands, other.operands, {}, resolved, resolved);
}

// Its old block lists it until the next sweep.
void moveBeforeBranch(Function& function, ValueId id, BlockId block) {
    std::vector<ValueId>& code = function[block].code;
    const Instruction& branch = function[code.back()];
    Instruction& moved = function[id];

    // It goes before the branch's comparison, whose flags it would destroy, unless it uses that comparison's value.
    const ValueId test = branch.operands[0];
    const bool endsInComparison = code.size() > 1 && code.end()[-2] == test && has(function[test].op, Compares);
    const bool goesBeforeComparison = endsInComparison && std::ranges::count(moved.operands, test) == 0;
    code.insert(code.end() - (goesBeforeComparison ? 2 : 1), id);
    moved.block = block;

    // A load may carry the range of its value, as `least` and `extent`, and that may hold in its own arm only. An
    // extent of all ones claims nothing.
    moved.extent = UINT32_MAX;

    // That arm may be one that never runs, so a profile must charge the branch's line.
    moved.span = branch.span;
    moved.inlinedAt = branch.inlinedAt;
}

}  // namespace

bool hoistCommonCode(const Context& context, Function& function) {
    Replacements replacements(function);
    for (const BlockId block : function.blockIds()) {
        // An arm that has another way in would still need its own copy.
        const std::vector<BlockId>& arms = function[block].successors;
        if (function[function.terminator(block)].op != Op::Branch || arms[0] == arms[1]) continue;
        if (function[arms[0]].predecessors.size() != 1 || function[arms[1]].predecessors.size() != 1) continue;

        const std::vector<ValueId> others = candidatesIn(context.policy, function, arms[1]);
        for (const ValueId id : candidatesIn(context.policy, function, arms[0])) {
            const auto twin = std::ranges::find_if(others, [&](ValueId other) {
                const bool isReplacedAlready = function[other].block == BlockId::None;
                return !isReplacedAlready && computeTheSame(function[id], function[other], replacements);
            });
            if (twin == others.end()) continue;

            moveBeforeBranch(function, id, block);
            replacements.replace(*twin, id);
        }
    }
    return replacements.apply();
}

}  // namespace poly8::opt
