// What both arms of a branch begin by computing is computed once, before the branch's test.
#include "backends/opt/scalar/hoist_common.hpp"

#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/replacements.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kMostSearched = 8;  // instructions at the start of each arm

std::vector<ValueId> openingOf(const Function& function, BlockId block) {
    std::vector<ValueId> opening;
    bool hasWritten = false;
    const std::vector<ValueId>& code = function[block].code;
    for (size_t at = 0; at < std::min(code.size(), kMostSearched); ++at) {
        const Instruction& instruction = function[code[at]];
        hasWritten |= has(instruction.op, WritesMemory | Calls);
        const bool computes = isOperation(instruction.op) && !has(instruction.op, Compares);
        if (computes || (instruction.op == Op::Load && isPlain(instruction) && !hasWritten))
            opening.push_back(code[at]);
    }
    return opening;
}

}  // namespace

bool hoistCommonCode(const Context& context, Function& function) {
    Replacements replacements(function);
    const auto isSame = [&](const Instruction& one, const Instruction& other) {
        const auto resolved = [&](ValueId id) { return replacements.resolve(id); };
        return one.op == other.op && one.flags == other.flags && one.type == other.type && one.symbol == other.symbol &&
               one.immediate == other.immediate && other.block != BlockId::None &&
               std::ranges::equal(one.operands, other.operands, {}, resolved, resolved);
    };
    for (const BlockId block : function.blockIds()) {
        const std::vector<BlockId>& arms = function[block].successors;
        if (function[function.terminator(block)].op != Op::Branch || arms[0] == arms[1] ||
            function[arms[0]].predecessors.size() != 1 || function[arms[1]].predecessors.size() != 1)
            continue;
        const std::vector<ValueId> others = openingOf(function, arms[1]);
        for (const ValueId id : openingOf(function, arms[0])) {
            const auto twin =
                std::ranges::find_if(others, [&](ValueId other) { return isSame(function[id], function[other]); });
            if (twin == others.end() || (context.policy.eightBit && function[id].op == Op::Load)) continue;
            std::vector<ValueId>& code = function[block].code;
            const bool endsInTest = code.size() > 1 && code.end()[-2] == function[code.back()].operands[0] &&
                                    has(function[code.end()[-2]].op, Compares) &&
                                    std::ranges::count(function[id].operands, code.end()[-2]) == 0;
            code.insert(code.end() - (endsInTest ? 2 : 1), id);
            function[id].block = block;
            function[id].extent = UINT32_MAX;
            // Either arm may be one that never runs, so a profile must charge the branch.
            function[id].span = function[code.back()].span;
            function[id].inlinedAt = function[code.back()].inlinedAt;
            replacements.replace(*twin, id);
        }
    }
    return replacements.apply();
}

}  // namespace poly8::opt
