// Once a byte counter has taken its step, later accesses index by its new value, with their offsets adjusted:
//
//     y = x - 1;  ...  a[x]    ->    y = x - 1;  ...  (a + 1)[y]
//
// The simplifier folds every such sum the other way, into the offset, which leaves all accesses on the old value. That
// keeps x alive beside y, and takes both of the 6502's index registers. After this pass x dies at the step, which can
// then be a `dex`.
//
// In the IR an address is symbol + immediate + base + index, where a byte index is unsigned.
#include "backends/mos6502/prepare/rebase_indexes.hpp"

#include <optional>
#include <vector>

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::mos6502::prepare {
namespace {

// By value: for a byte phi, the `phi + constant` that it gets along one of its edges. None for all others.
std::vector<ValueId> findCounterSteps(const Function& function) {
    std::vector<ValueId> steps(function.values.size(), ValueId::None);
    for (const Block& block : function.blocks)
        for (const ValueId phi : block.code) {
            if (function[phi].op != Op::Phi || function[phi].type != Type::I8) continue;
            for (const ValueId next : function[phi].operands) {
                const Instruction& sum = function[next];
                if (sum.op == Op::Add && sum.operands[0] == phi && function.isConstant(sum.operands[1]))
                    steps[index(phi)] = next;
            }
        }
    return steps;
}

// Whether it is variable + offset + index, with no pointer.
bool indexesVariable(const Module& module, const Function& function, const Instruction& access) {
    return isAccess(access) && access.symbol != SymbolId::None && module[access.symbol].kind == SymbolKind::Variable &&
           function.isConstant(access.operands[kBase], 0);
}

// The offset makes up for the step only if the index does not wrap in it: with x at 0, x - 1 is 255, and (a + 1)[255]
// is not a[0]. The access stays inside its array, or its half of a split one, and that bounds the old index. A load
// that was hoisted above its guard may break that bound, but then nothing uses what it reads.
bool stepCannotWrap(const Module& module, const Instruction& access, int64_t step) {
    const int64_t size = module[access.symbol].size;

    // Programs index a smaller variable to reach its neighbours, so its size says nothing about an index.
    if (size < kSmallestArray) return false;

    // A split array of words has its low bytes in its first half, the low *lane*, and its high bytes in the second.
    const int64_t start = (access.flags & HighLane) != 0 ? size / 2 : 0;
    const int64_t end = (access.flags & LowLane) != 0 ? size / 2 : size;
    const int64_t leastIndex = start - access.immediate;
    const int64_t greatestIndex = end - 1 - access.immediate;
    return step < 0 ? leastIndex + step >= 0 : greatestIndex + step <= UINT8_MAX;
}

}  // namespace

bool rebaseIndexes(const Context& context, Function& function) {
    const std::vector<ValueId> steps = findCounterSteps(function);
    std::optional<Dominators> dominators;  // most functions never need them
    bool changed = false;

    for (const Block& block : function.blocks)
        for (const ValueId id : block.code) {
            Instruction& access = function[id];
            if (!indexesVariable(context.module, function, access)) continue;

            // The step must have been taken on every path to the access. The phi dominates the step, so it is then the
            // step of this very trip. Within one block the step may come later, and such an access is left alone.
            const ValueId next = steps[index(access.operands[kIndex])];
            if (next == ValueId::None || function[next].block == access.block) continue;
            if (!dominators) dominators.emplace(function);
            if (!dominators->dominates(function[next].block, access.block)) continue;

            const int64_t step = signedValue(Type::I8, function.constantOf(function[next].operands[1]));
            if (!stepCannotWrap(context.module, access, step)) continue;

            access.operands[kIndex] = next;
            access.immediate -= step;
            changed = true;
        }
    return changed;
}

}  // namespace poly8::mos6502::prepare
