#include "backends/opt/interrupts/handler_copies.hpp"

#include <algorithm>
#include <map>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/clone.hpp"

namespace poly8::opt {
namespace {

// Copies only spare a guard's time. Further threads share their functions, and save those functions' temporaries.
constexpr size_t kMostThreadsWithCopies = 4;

template <typename Action>
void forEachCall(Function& function, Action action) {
    for (Instruction& call : function.values)
        if (call.op == Op::Call && call.block != BlockId::None) action(call);
}

// Redirects the calls of `callers`, and of the copies that this makes, to copies of the functions that are shared.
void copyCallees(Module& module, std::vector<FunctionId> callers, const std::vector<bool>& isShared,
                 std::string_view suffix) {
    std::map<FunctionId, FunctionId> copies;
    while (!callers.empty()) {
        Function& caller = module[callers.back()];
        callers.pop_back();
        forEachCall(caller, [&](Instruction& call) {
            const FunctionId callee = module[call.symbol].function;
            if (index(callee) >= isShared.size() || !isShared[index(callee)] ||
                module[callee].kind != FunctionKind::Code || module[callee].is(Pinned | Escapes))
                return;
            const auto [entry, isNew] = copies.try_emplace(callee);
            if (isNew) callers.push_back(entry->second = cloneFunction(module, callee, suffix));
            call.symbol = module[entry->second].symbol;
        });
    }
}

void renameVariables(const Module& module, Function& function, const std::map<SymbolId, SymbolId>& copies) {
    std::vector<ValueId> replacements(function.values.size(), ValueId::None);
    for (size_t at = 0; at < replacements.size(); ++at) {
        const auto copy = copies.find(function.values[at].symbol);
        if (copy == copies.end()) continue;
        if (function.values[at].op == Op::Address)
            replacements[at] = function.address(module.pointerType(), copy->second, function.values[at].immediate);
        else
            function.values[at].symbol = copy->second;
    }
    replaceUses(function, replacements);
}

SymbolId copyOfVariable(Module& module, SymbolId original, Thread thread) {
    Symbol copy = module[original];
    const std::string suffix = "__interrupt" + std::to_string(index(thread) - index(Thread::FirstOther) + 1);
    copy.name += suffix;
    copy.assemblyName += suffix;
    copy.owner = FunctionId::None;
    copy.traits &= ~Automatic;
    return module.add(std::move(copy));
}

}  // namespace

void divertCallsOfGates(Module& module, const Handlers& handlers) {
    std::map<SymbolId, FunctionId> copies;
    for (const Gate& gate : handlers.gates)
        if (const Function& function = module[gate.function]; !function.is(Pinned) && !gate.isLibraryEntry)
            copies.emplace(function.symbol, FunctionId::None);

    for (size_t number = 0; number < module.functions.size(); ++number)
        forEachCall(module.functions[number], [&](Instruction& call) {
            const auto entry = copies.find(call.symbol);
            if (entry == copies.end()) return;
            if (entry->second == FunctionId::None) {
                entry->second = cloneFunction(module, module[call.symbol].function, "called");
                module[entry->second].traits |= Escapes | OnlyCalled;  // it keeps the convention that it has
            }
            call.symbol = module[entry->second].symbol;
        });
}

void copySharedFunctions(Module& module, const Handlers& handlers, const Threads& threads) {
    std::vector<bool> isShared(module.functions.size());
    std::vector<bool> isMains(module.functions.size());
    std::map<Thread, std::vector<FunctionId>> exclusive;
    std::vector<FunctionId> inCallbacks;
    for (const FunctionId id : module.functionIds()) {
        isShared[index(id)] = threads.of(id) == Thread::Several;
        isMains[index(id)] = threads.runsInMain(id);
        exclusive[threads.of(id)].push_back(id);
        if (threads.runsInCallback(id) && (!threads.runsInMain(id) || module[id].is(Escapes)))
            inCallbacks.push_back(id);
    }

    size_t count = 0;
    for (size_t at = 0; at < handlers.gates.size() && count < kMostThreadsWithCopies; ++at) {
        auto own = exclusive.extract(threads.trees()[at].thread);
        if (own.empty() || handlers.gates[at].isLibraryEntry) continue;
        copyCallees(module, std::move(own.mapped()), isShared, "interrupt");
        ++count;
    }

    // Callbacks do not interrupt each other, so one set of copies takes them all out of the main program's way.
    copyCallees(module, inCallbacks, isMains, "callback");
}

void copyScratchVariables(Module& module, const Handlers& handlers, const Threads& threads,
                          const std::map<SymbolId, SymbolId>& conditions) {
    std::map<Thread, std::set<Routes::Node>> nodes;
    std::set<Thread> mayBeCalled;  // to those, a variable may carry a result
    for (size_t at = 0; at < handlers.gates.size(); ++at) {
        const Gate& gate = handlers.gates[at];
        const Threads::Tree& tree = threads.trees()[at];
        nodes[tree.thread].insert(tree.nodes.begin(), tree.nodes.end());
        if (!gate.isCertain) mayBeCalled.insert(tree.thread);
    }
    std::set<SymbolId> fixed;
    for (const Symbol& symbol : module.symbols)
        for (const Relocation& relocation : symbol.relocations) fixed.insert(relocation.symbol);
    for (const auto& [variable, counter] : conditions) fixed.insert(variable);

    // All are chosen first, since `threads` does not know the copies.
    std::map<Thread, std::set<SymbolId>> chosen;
    for (const auto& [thread, own] : nodes) {
        if (mayBeCalled.contains(thread)) continue;
        std::set<SymbolId> inSharedCode;
        for (const Routes::Node node : own)
            forEachMention(threads.routes, node, [&, thread = thread](SymbolId id) {
                const Symbol& variable = module[id];
                if (variable.kind == SymbolKind::Variable && variable.is(Scratch) && !variable.is(Exposed | Keep) &&
                    !variable.staysInPlace && threads.of(id) == Thread::Several && !fixed.contains(id))
                    (threads.of(node) == thread ? chosen[thread] : inSharedCode).insert(id);
            });
        for (const SymbolId id : inSharedCode) chosen[thread].erase(id);
    }

    for (const auto& [thread, variables] : chosen) {
        std::map<SymbolId, SymbolId> copies;
        for (const SymbolId id : variables) copies.emplace(id, copyOfVariable(module, id, thread));
        for (const Routes::Node node : nodes[thread])
            if (const FunctionId id = threads.routes.functionOf(node); id != FunctionId::None)
                renameVariables(module, module[id], copies);
    }
}

}  // namespace poly8::opt
