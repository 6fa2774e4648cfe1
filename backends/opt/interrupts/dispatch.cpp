#include "backends/opt/interrupts/dispatch.hpp"

#include <algorithm>

#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kMostGuardsForVector = 16;  // more would take too much room

// A guard would undo the work of an ordinary call, and assembly cannot be given one. Calls by name can go to a copy.
std::vector<bool> findUnguardable(const Module& module, const Routes& routes) {
    std::vector<bool> found(module.functions.size());
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        if (function.is(FromLibrary) && function.is(Escapes)) continue;
        if (function.kind == FunctionKind::Assembly) found[index(id)] = true;
        for (const Instruction& instruction : function.values) {
            if (instruction.block == BlockId::None) continue;
            const auto leaves = [&](AssemblyId piece) { return module[piece].flow.leaves(); };
            if (instruction.op == Op::Goto || std::ranges::any_of(routes.pastedBy(instruction), leaves))
                found[index(id)] = true;
            if (!has(instruction.op, Calls)) continue;
            for (const Entry& entry : routes.targetsOf(id, instruction)) {
                const FunctionId callee = functionAt(module, entry.symbol);
                if (callee != FunctionId::None && module[callee].symbol == entry.symbol &&
                    (instruction.op != Op::Call || module[callee].is(Pinned)))
                    found[index(callee)] = true;
            }
        }
    }
    return found;
}

bool turnJumpsIntoCalls(Module& module, Function& function) {
    bool changed = false;
    for (const BlockId block : function.blockIds()) {
        const ValueId jump = function.terminator(block);
        if (function[jump].op != Op::Goto) continue;
        const std::vector<Slot>& slots = function.signature.results;
        module.signatures.push_back({.results = slots});
        Inserter inserter = Inserter::before(function, jump);
        const ValueId call = inserter.add({.op = Op::CallIndirect,
                                           .immediate = std::ssize(module.signatures) - 1,
                                           .operands = function[jump].operands});
        std::vector<ValueId> results;
        for (const Slot& slot : slots)
            results.push_back(inserter.add(
                {.op = Op::Result, .type = slot.type, .immediate = std::ssize(results), .operands = {call}}));
        function[jump].op = Op::Return;
        function[jump].operands = results;
        changed = true;
    }
    return changed;
}

}  // namespace

bool guardAtDispatch(Module& module, const Handlers& handlers, const Threads& threads) {
    const std::vector<bool> isUnguardable = findUnguardable(module, threads.routes);
    const auto needsCall = [&](int64_t vector) {
        const std::set<FunctionId>& functions = handlers.functionsBehind.at(vector);
        const auto isOwn = [&](FunctionId id) { return !module[id].is(FromLibrary) && !module[id].removed; };
        return std::ranges::count_if(functions, isOwn) > std::ptrdiff_t{kMostGuardsForVector} ||
               std::ranges::any_of(functions, [&](FunctionId id) { return isOwn(id) && isUnguardable[index(id)]; });
    };
    bool changed = false;
    for (const Gate& gate : handlers.gates)
        if (module[gate.function].is(FromLibrary) && !gate.isRaw && std::ranges::any_of(gate.vectors, needsCall))
            changed |= turnJumpsIntoCalls(module, module[gate.function]);
    return changed;
}

}  // namespace poly8::opt
