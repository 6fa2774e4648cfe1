// Control that leaves the structure of subs: labels that are used from afar, and `goto` to a sub.
#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/ir/reorder.hpp"
#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

void makeGoto(ir::Module& module, ir::Function& function, ValueId call) {
    const BlockId block = function[call].block;
    const ValueId target = function.address(module.pointerType(), function[call].symbol);
    std::vector<ValueId>& code = function[block].code;
    for (; code.back() != call; code.pop_back()) ir::markRemoved(function, code.back());
    function[call].op = Op::Goto;
    function[call].symbol = SymbolId::None;
    function[call].operands = {target};
}

}  // namespace

void bindLabels(Lowering& lowering) {
    ir::Module& module = lowering.module;
    for (const FunctionId id : module.functionIds()) {
        ir::Function& function = module[id];
        if (function.kind != ir::FunctionKind::Code) continue;
        for (const auto& [label, block] : lowering.routine(id).labels) {
            function[block].label = lowering.known(*label);
            if (function[block].label != SymbolId::None) function.traits |= ir::Pinned;
        }
        ir::removeUnreachableBlocks(function);
    }
}

void settleTailJumps(Lowering& lowering, const std::vector<uint32_t>& cycles) {
    ir::Module& module = lowering.module;
    for (bool changed = true; std::exchange(changed, false);) {
        for (const FunctionId id : module.functionIds()) {
            ir::Function& function = module[id];
            for (const ValueId call : lowering.routine(id).tailCalls) {
                if (function[call].op != Op::Call || function[call].block == BlockId::None) continue;
                const FunctionId target = module[function[call].symbol].function;
                if (cycles[index(target)] != cycles[index(id)] && !module[target].is(ir::Pinned)) continue;
                makeGoto(module, function, call);
                function.traits |= ir::Pinned;
                module[target].traits |= ir::Pinned;
                changed = true;
            }
        }
    }
}

void orderBlocks(Lowering& lowering) {
    for (const FunctionId id : lowering.module.functionIds()) {
        ir::Function& function = lowering.module[id];
        std::vector<BlockId> order = lowering.routine(id).order;
        const std::vector<BlockId> all = function.blockIds();
        order.insert(order.end(), all.begin(), all.end());  // failed checks stand last
        ir::reorderBlocks(function, order);
    }
}

}  // namespace poly8::lower
