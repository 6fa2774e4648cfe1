// Decides for each interrupt vector whether the program's handlers behind it can each have their own guard, which saves
// shared storage on entry and restores it on exit. If not, the library's jump to them becomes a call, so that one guard
// around that call serves them all. This is such a case:
//
//     sub update() { text = conv.str_ub(lives) }
//     sys.set_irq(&update)
//     call(&update)           ; a guard inside `update` would restore conv.string_out here too, and undo this call
//
// Terms. The library's *dispatcher* is the assembly that an interrupt runs first. It calls an *entry sub*, a compiled
// sub of the library's that jumps to the program's handler. A function Escapes if its address is taken. A Pinned
// function is one that contains assembly, jumps out by a Goto, or is entered at a label. An asmsub is a sub written in
// assembly.
#include "backends/opt/interrupts/dispatch.hpp"

#include <algorithm>

#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {
namespace {

// Each guard has its own two routines and its own room for the saved bytes. Above this many subs behind one vector they
// share one guard, which is smaller, but saves for each what any of them needs. docs/interrupts.md states the number.
constexpr std::ptrdiff_t kMostGuardsPerVector = 16;

// By index(FunctionId): whether a guard inside the function would be impossible or wrong.
std::vector<bool> findUnguardable(const CodeGraph& graph) {
    const Module& module = graph.module;
    std::vector<bool> unguardable(module.functions.size());
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];

        // The library's entry subs are among these. Their Goto into a handler is the interrupt itself, and must not
        // count as an ordinary call of it.
        if (function.is(FromLibrary) && function.is(Escapes)) continue;

        // No calls can be inserted into an asmsub.
        if (function.kind == FunctionKind::Assembly) unguardable[index(id)] = true;

        for (const Instruction& instruction : function.values) {
            if (!isInCode(instruction)) continue;

            // A guard has to end before a jump out of the function, whether that is a Goto or in assembly pasted into
            // it, so it would not cover the code that follows.
            if (instruction.op == Op::Goto || graph.pastesExit(instruction)) unguardable[index(id)] = true;
            if (!has(instruction.op, Calls)) continue;

            // An ordinary call must not run the guard. A call by name can be sent to an unguarded copy of the function,
            // but a call through a pointer cannot, and a Pinned function cannot be copied.
            for (const Target& target : graph.targetsOf(id, instruction)) {
                const FunctionId callee = functionAt(module, target.symbol);

                // Only an entry at the start counts as an ordinary call. The target may also be a label inside the
                // callee, a place in assembly, or unknown.
                const bool entersAtStart = callee != FunctionId::None && module[callee].symbol == target.symbol;
                if (!entersAtStart) continue;

                const bool canGoToCopy = instruction.op == Op::Call && !module[callee].is(Pinned);
                if (!canGoToCopy) unguardable[index(callee)] = true;
            }
        }
    }
    return unguardable;
}

// goto address  ->  results = callind address;  return results
// A Goto is a tail call, so the target's results are this function's.
bool turnJumpsIntoCalls(Module& module, Function& function) {
    bool changed = false;
    for (const BlockId block : function.blockIds()) {
        const ValueId jump = function.terminator(block);
        if (function[jump].op != Op::Goto) continue;

        // An indirect call names its signature by a number in `module.signatures`. A Goto passes no arguments.
        const std::vector<Slot>& slots = function.signature.results;
        module.signatures.push_back({.results = slots});
        const int64_t signature = std::ssize(module.signatures) - 1;

        Inserter inserter = Inserter::before(function, jump);
        const ValueId call =
            inserter.add({.op = Op::CallIndirect, .immediate = signature, .operands = function[jump].operands});
        std::vector<ValueId> results;
        for (const Slot& slot : slots) {
            const int64_t number = std::ssize(results);
            results.push_back(
                inserter.add({.op = Op::Result, .type = slot.type, .immediate = number, .operands = {call}}));
        }

        function[jump].op = Op::Return;
        function[jump].operands = results;
        changed = true;
    }
    return changed;
}

}  // namespace

bool moveGuardsToDispatch(Module& module, const Handlers& handlers, const CodeGraph& graph) {
    const std::vector<bool> unguardable = findUnguardable(graph);
    const auto needsCommonGuard = [&](VectorId vector) {
        const std::set<FunctionId>& functions = handlers.functionsByVector.at(vector);
        const auto isProgramsOwn = [&](FunctionId id) { return !module[id].is(FromLibrary) && !module[id].removed; };
        if (std::ranges::count_if(functions, isProgramsOwn) > kMostGuardsPerVector) return true;
        return std::ranges::any_of(functions,
                                   [&](FunctionId id) { return isProgramsOwn(id) && unguardable[index(id)]; });
    };

    bool changed = false;
    for (const HandlerEntry& handler : handlers.entries) {
        // Only behind the library's dispatcher is the entry sub itself called, so that what it jumps to is sure to
        // return. `bypassesLibrary` says that some interrupt gets here without that. Code that stands directly in a
        // vector ends the interrupt by itself, and a restore after it would never run.
        Function& function = module[handler.function];
        const bool isLibrarysEntrySub = function.is(FromLibrary) && !handler.bypassesLibrary;
        if (isLibrarysEntrySub && std::ranges::any_of(handler.vectors, needsCommonGuard))
            changed |= turnJumpsIntoCalls(module, function);
    }
    return changed;
}

}  // namespace poly8::opt
