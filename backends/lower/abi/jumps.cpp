// Control that leaves the structure of subs: labels that are used from outside their sub, and `goto` to a sub. Either
// pins the subs concerned, so that they keep Prog8's calling convention and are not inlined.
#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/lower/passes.hpp"
#include "support/graph/components.hpp"

namespace poly8::lower {
namespace {

// By FunctionId: a number that exactly the functions of one cycle of direct calls share. A `goto` that is still a call
// counts as one. So does an ordinary call, which at worst makes a jump where a call would have done.
std::vector<uint32_t> findDirectCycles(const ir::Module& module) {
    std::vector<std::vector<uint32_t>> callees(module.functions.size());
    for (const FunctionId id : module.functionIds())
        for (const ir::Instruction& instruction : module[id].values)
            if (instruction.op == Op::Call && instruction.block != BlockId::None)
                callees[index(id)].push_back(index(module[instruction.symbol].function));

    const auto calleesOf = [&](uint32_t function) -> const auto& { return callees[function]; };
    return graph::findComponents<uint32_t>(callees.size(), calleesOf).roots;
}

//     %0 = call other         ->      goto &other
//     %1 = result 0 %0
//     return %1
void turnIntoJump(ir::Module& module, ir::Function& function, ValueId call) {
    const ValueId target = function.address(module.pointerType(), function[call].symbol);

    std::vector<ValueId>& code = function[function[call].block].code;
    for (; code.back() != call; code.pop_back()) ir::markRemoved(function, code.back());

    function[call].op = Op::Goto;
    function[call].symbol = SymbolId::None;
    function[call].operands = {target};
}

}  // namespace

// A label has a symbol only if something has asked for its address: assembly, `&label`, or another sub's `goto`. That
// may have happened after its own sub was lowered, and only now is it certain which blocks are dead.
void bindLabels(Lowering& lowering) {
    ir::Module& module = lowering.module;
    for (const FunctionId id : module.functionIds()) {
        ir::Function& function = module[id];
        if (function.kind != ir::FunctionKind::Code) continue;

        for (const auto& [label, block] : lowering.routine(id).labels) {
            function[block].label = lowering.existingSymbol(*label);
            if (function[block].label != SymbolId::None) function.traits |= ir::Pinned;
        }
        ir::removeUnreachableBlocks(function);
    }
}

// Body::goToSub has made `goto other` a call and a return wherever it could see no difference. Two differences show
// only in the whole program. In a cycle, as in a state machine whose states are subs, calls would fill the stack. And a
// pinned target may look at the stack, or drop its return address.
void convertTailCalls(Lowering& lowering) {
    ir::Module& module = lowering.module;
    const std::vector<uint32_t> cycles = findDirectCycles(module);

    // A jump pins the sub that makes it, which in turn decides the `goto`s that lead to that sub. Each round turns at
    // least one call into a jump, or is the last.
    bool changed = true;
    while (changed) {
        changed = false;
        for (const FunctionId id : module.functionIds()) {
            ir::Function& function = module[id];
            for (const ValueId call : lowering.routine(id).tailCalls) {
                // It may have become a jump in an earlier round, or have been removed as dead code.
                const bool isStillCall = function[call].op == Op::Call && function[call].block != BlockId::None;
                if (!isStillCall) continue;

                const FunctionId target = module[function[call].symbol].function;
                const bool isInCycle = cycles[index(target)] == cycles[index(id)];
                if (!isInCycle && !module[target].is(ir::Pinned)) continue;

                turnIntoJump(module, function, call);
                function.traits |= ir::Pinned;
                module[target].traits |= ir::Pinned;
                changed = true;
            }
        }
    }
}

}  // namespace poly8::lower
