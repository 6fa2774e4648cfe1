// Once a counter has taken its step, later accesses use its new value with another offset, so that the old value needs
// no register:  y = x - 1 ... a[x - 2]  ->  (a - 1)[y]
#include "backends/mos6502/prepare/rebase_indexes.hpp"

#include <algorithm>

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::mos6502::prepare {
namespace {

// Whether staying inside its variable keeps the access's index from wrapping in the step.
bool stepsSafely(const Module& module, const Instruction& access, int64_t step) {
    const int64_t size = module[access.symbol].size;
    const int64_t least = ((access.flags & HighLane) != 0 ? size / 2 : 0) - access.immediate;
    const int64_t most = ((access.flags & LowLane) != 0 ? size / 2 : size) - 1 - access.immediate;
    return size >= kSmallestArray && (step < 0 ? least + step >= 0 : most + step <= 255);
}

}  // namespace

bool rebaseIndexes(const Context& context, Function& function) {
    std::vector<ValueId> steps(function.values.size(), ValueId::None);  // by counter
    for (const Block& block : function.blocks)
        for (const ValueId phi : block.code) {
            if (function[phi].op != Op::Phi || function[phi].type != Type::I8) continue;
            for (const ValueId next : function[phi].operands)
                if (const Instruction& sum = function[next];
                    sum.op == Op::Add && sum.operands[0] == phi && function.isConstant(sum.operands[1]))
                    steps[index(phi)] = next;
        }
    std::optional<Dominators> dominators;
    bool changed = false;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code) {
            Instruction& access = function[id];
            if (!isAccess(access) || access.symbol == SymbolId::None ||
                context.module[access.symbol].kind != SymbolKind::Variable)
                continue;
            const ValueId next = steps[index(access.operands[kIndex])];
            if (next == ValueId::None || function[next].block == access.block ||
                !function.isConstant(access.operands[kBase], 0))
                continue;
            if (!dominators) dominators.emplace(function);
            const int64_t step = signedValue(Type::I8, function.constantOf(function[next].operands[1]));
            if (!dominators->dominates(function[next].block, access.block) ||
                !stepsSafely(context.module, access, step))
                continue;
            access.operands[kIndex] = next;
            access.immediate -= step;
            changed = true;
        }
    return changed;
}

}  // namespace poly8::mos6502::prepare
