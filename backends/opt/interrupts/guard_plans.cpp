// Decides, before optimization, which virtual registers each handler's guard saves, and which variables it must not.
//
// A guard restores the working storage that its handler has used. A true interrupt handler has no caller that could
// mind. But two other kinds of function get guards too: the entries of an `%output library`, and functions that are not
// certain to be handlers and may be ordinary callbacks. Those can have results in memory, which a restore would wipe
// out:
//
//     sub name() -> str { return conv.str_ub(track) }     ; the caller reads conv.string_out after the guard has ended
//
// The virtual registers are cx16.r0 to r15, words of RAM that programs use like CPU registers. No access to a Volatile
// symbol is dropped, merged or reordered. Which variables are results is a guess. A wrong yes leaves working storage
// unsaved, and a wrong no restores a result away.
#include "backends/opt/interrupts/guard_plans.hpp"

#include <algorithm>

#include "backends/opt/interrupts/analysis/virtual_registers.hpp"

namespace poly8::opt {
namespace {

// Whether the function may hand its caller a buffer that it has filled.
bool mayLeaveBuffers(const Module& module, const HandlerEntry& handler) {
    // A library's entry does that by returning the address. What a callback has agreed with its caller is not known.
    if (!handler.isLibraryEntry) return !handler.isCertain;

    const auto mayBeAddress = [&](const Slot& slot) { return slot.type == module.pointerType(); };
    return std::ranges::any_of(module[handler.function].signature.results, mayBeAddress);
}

bool isBuffer(const CodeGraph& graph, SymbolId id) {
    // A sub's scalars are Automatic, or Exposed if they are @dirty or carry arguments. A variable of a sub that is
    // neither is an array or a string.
    const Symbol& variable = graph.module[id];
    if (variable.owner != FunctionId::None) return !variable.is(Automatic | Exposed);

    // A global must be larger than any scalar, which rules out the operands of float arithmetic. And its address must
    // be taken, since that is how a caller would get it. Exactly those variables have a region.
    return variable.size > graph.module.sizeOf(Type::Float) && graph.flow.regionOf(id) != 0;
}

std::set<SymbolId> findResults(const CodeGraph& graph, const HandlerRun& handler) {
    const Module& module = graph.module;
    const Function& function = module[handler.entry.function];
    const bool leavesBuffers = mayLeaveBuffers(module, handler.entry);

    std::set<SymbolId> results;
    for (const CodeGraph::Node node : handler.nodes)
        graph.forEachMention(node, [&](SymbolId id) {
            // Under Prog8's convention, a result that fits no register is returned in a variable.
            const bool isResultVariable = std::ranges::count(function.resultVariables, id) != 0;
            if (isResultVariable || (leavesBuffers && isBuffer(graph, id))) results.insert(id);
        });
    return results;
}

}  // namespace

std::vector<GuardPlan> planGuards(Module& module, const CallGraph& callGraph, const Threads& threads) {
    if (threads.handlerRuns().empty()) return {};

    const RegisterUses registerUses(threads, callGraph);
    std::vector<GuardPlan> plans;
    RegisterBytes sharedRegisters = 0;
    for (const HandlerRun& handler : threads.handlerRuns()) {
        GuardPlan& plan = plans.emplace_back(GuardPlan{.results = findResults(threads.graph, handler)});

        // To a callback, any register may be an argument or a result, so none is saved.
        const bool mayBeCallback = !handler.entry.isCertain && !handler.entry.isLibraryEntry;
        if (mayBeCallback) continue;

        // The registers that a library's entries share are their arguments and results. Those do not change
        // unexpectedly, and need not be Volatile.
        const RegisterUses::Roles roles = registerUses.rolesIn(handler);
        plan.savedRegisters = roles.temporary;
        if (!handler.entry.isLibraryEntry) sharedRegisters |= roles.shared;
    }

    // A byte has many names, such as cx16.r0, r0L and r0s, and each of them must be Volatile.
    for (uint32_t at = 0; at < module.symbols.size(); ++at)
        if ((registerBytesOf(module, static_cast<SymbolId>(at)) & sharedRegisters) != 0)
            module.symbols[at].traits |= Volatile;
    return plans;
}

}  // namespace poly8::opt
