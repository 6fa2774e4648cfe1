// A handler that assembly leads to, or that may be a mere callback, is left alone: it may well return, and its last
// call may take arguments in the virtual registers, which the guard would have restored by then. A function that jumps
// out is Pinned, as lowering would have made it.
#include "backends/opt/interrupts/last_calls.hpp"

#include "backends/ir/edit.hpp"

namespace poly8::opt {
namespace {

// Whether nothing but jumps lie between the block's terminator and a return.
bool onlyReturns(const Function& function, BlockId block) {
    // The count ends the walk round an endless loop.
    for (size_t steps = 0; steps < function.blocks.size(); ++steps) {
        const Op last = function[function.terminator(block)].op;
        if (last != Op::Jump) return last == Op::Return;
        block = function[block].successors[0];
        if (function[block].code.size() != 1) return false;
    }
    return false;
}

}  // namespace

bool turnLastCallsIntoJumps(Module& module, const Handlers& handlers) {
    bool changed = false;
    for (const HandlerEntry& handler : handlers.entries) {
        Function& function = module[handler.function];
        if (!handler.isCertain || handler.followsAssembly || !function.signature.results.empty()) continue;

        for (const BlockId block : handler.reachableBlocks(module)) {
            const std::vector<ValueId>& code = function[block].code;
            if (code.size() < 2 || !onlyReturns(function, block)) continue;
            const ValueId callId = code[code.size() - 2];
            const Instruction call = function[callId];
            if (call.op != Op::Call || module.callee(call).kind != FunctionKind::External || !call.operands.empty())
                continue;

            const ValueId target = function.address(module.pointerType(), call.symbol);
            setSuccessors(function, block, {});
            function[function.terminator(block)].op = Op::Goto;
            function[function.terminator(block)].operands = {target};
            markRemoved(function, callId);
            function.traits |= Pinned;
            changed = true;
        }
        sweep(function);
        removeUnreachableBlocks(function);
    }
    return changed;
}

}  // namespace poly8::opt
