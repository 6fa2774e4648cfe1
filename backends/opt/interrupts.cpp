// A function whose address reaches assembly or a device may be an interrupt handler. Its call tree gets its own copies
// of the functions that other code calls too, and the variables that it shares with other code become Volatile.
#include <algorithm>
#include <bit>
#include <map>

#include "backends/opt/address_flow.hpp"
#include "backends/opt/duplicator.hpp"
#include "backends/opt/interrupts.hpp"
#include "backends/opt/passes.hpp"

namespace poly8::opt {
namespace {

// A set of threads: the main program is bit 0, and each handler has another, shared if there are very many.
using Threads = uint64_t;
constexpr Threads kMainThread = 1;
constexpr size_t kMostSeparateHandlers = 4;  // more than these share one set of copies

std::vector<FunctionId> findHandlers(const Module& module, const AddressFlow& flow) {
    std::vector<bool> named(module.functions.size());
    for (const Assembly& piece : module.assembly)
        for (const SymbolId symbol : piece.references)
            if (const FunctionId id = functionAt(module, symbol); id != FunctionId::None) named[index(id)] = true;
    std::vector<FunctionId> handlers;
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];
        if (function.is(Escapes) && !function.is(OnlyCalled) &&
            (named[index(id)] || flow.escapes(function.symbol) || module[function.symbol].is(Keep)))
            handlers.push_back(id);
    }
    return handlers;
}

bool callsDirectly(const Function& caller, SymbolId callee) {
    return std::ranges::any_of(caller.values, [&](const Instruction& call) {
        return call.op == Op::Call && call.symbol == callee && call.block != BlockId::None;
    });
}

// By index(FunctionId). Naming a handler is taken to install it, not to call it.
std::vector<Threads> findThreads(const Module& module, const CallGraph& graph,
                                 const std::vector<FunctionId>& handlers) {
    std::vector<Threads> threads(module.functions.size());
    const auto spread = [&](FunctionId root, Threads thread) {
        threads[index(root)] |= thread;
        for (std::vector<FunctionId> pending{root}; !pending.empty();) {
            const FunctionId caller = pending.back();
            pending.pop_back();
            for (const FunctionId callee : graph.callees(caller)) {
                if ((threads[index(callee)] & thread) != 0) continue;
                if (std::ranges::binary_search(handlers, callee) &&
                    !callsDirectly(module[caller], module[callee].symbol))
                    continue;
                threads[index(callee)] |= thread;
                pending.push_back(callee);
            }
        }
    };
    for (size_t at = 0; at < handlers.size(); ++at) spread(handlers[at], Threads{2} << (at % 63));
    if (module.entry != FunctionId::None) spread(module.entry, kMainThread);
    for (const FunctionId id : module.functionIds())
        if (threads[index(id)] == 0) spread(id, kMainThread);
    return threads;
}

// Redirects the calls below `roots` to copies, wherever a thread that is not in `own` makes them too.
void copyShared(Module& module, std::vector<FunctionId> roots, Threads own, const std::vector<Threads>& threads) {
    std::map<FunctionId, FunctionId> copies;
    for (const FunctionId root : roots) copies.emplace(root, root);
    while (!roots.empty()) {
        Function& caller = module[roots.back()];
        roots.pop_back();
        for (Instruction& call : caller.values) {
            if (call.op != Op::Call || call.block == BlockId::None) continue;
            const FunctionId callee = module[call.symbol].function;
            if (module[callee].kind != FunctionKind::Code || index(callee) >= threads.size()) continue;
            const auto [entry, isNew] = copies.try_emplace(callee, callee);
            const bool isShared = (threads[index(callee)] & ~own) != 0;
            if (isNew && isShared && !module[callee].is(Pinned | Escapes))
                entry->second = cloneFunction(module, callee, "interrupt");
            if (isNew && (!isShared || entry->second != callee)) roots.push_back(entry->second);
            call.symbol = module[entry->second].symbol;
        }
    }
}

void markSharedVariables(Module& module, const AddressFlow& flow, const std::vector<Threads>& threads) {
    std::vector<Threads> users(module.symbols.size());
    std::array<Threads, 32> regionUsers{};
    for (const FunctionId id : module.functionIds())
        for (const Instruction& access : module[id].values)
            if (isAccess(access) && access.block != BlockId::None && access.symbol != SymbolId::None)
                users[index(access.symbol)] |= threads[index(id)];
    for (const AddressFlow::Access& access : flow.accesses())
        for (uint32_t regions = flow.regionsOf(access) | (flow.mayBeNumber(access) ? kOutsideVariables : 0);
             regions != 0; regions &= regions - 1)
            regionUsers[std::countr_zero(regions)] |= threads[index(access.function)];
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const auto id = static_cast<SymbolId>(at);
        if (module[id].kind != SymbolKind::Variable || (!flow.isWritten(id) && !flow.escapes(id))) continue;
        if (flow.regionOf(id) != 0) users[at] |= regionUsers[std::countr_zero(flow.regionOf(id))];
        if (flow.escapes(id)) users[at] |= regionUsers[0];
        if (std::popcount(users[at]) > 1 && !module[id].is(Scratch)) module[id].traits |= Volatile;
    }
    for (const FunctionId id : module.functionIds())
        for (Instruction& access : module[id].values)
            if (isAccess(access) && access.symbol != SymbolId::None && module[access.symbol].is(Volatile))
                access.flags &= ~Plain;
}

}  // namespace

void separateInterrupts(Module& module) {
    const auto mayBeHandler = [](const Function& each) {
        return each.is(Escapes) && !each.is(OnlyCalled) && !each.removed;
    };
    if (module.machine.cpu == Cpu::Vm || std::ranges::none_of(module.functions, mayBeHandler)) return;
    std::vector<FunctionId> handlers;
    {
        const CallGraph graph(module);
        handlers = findHandlers(module, AddressFlow(module, graph));
        if (handlers.empty()) return;
        std::vector<Threads> threads = findThreads(module, graph, handlers);
        if (handlers.size() > kMostSeparateHandlers) copyShared(module, handlers, ~kMainThread, threads);
        for (size_t at = 0; at < handlers.size() && handlers.size() <= kMostSeparateHandlers; ++at)
            copyShared(module, {handlers[at]}, Threads{2} << at, threads);
    }
    pruneSymbols(module);
    const CallGraph graph(module);
    const std::vector<Threads> threads = findThreads(module, graph, handlers);
    for (const FunctionId id : module.functionIds())
        if ((threads[index(id)] & ~kMainThread) != 0) module[id].traits |= InInterrupt | Isolated;
    markSharedVariables(module, AddressFlow(module, graph), threads);
}

}  // namespace poly8::opt
