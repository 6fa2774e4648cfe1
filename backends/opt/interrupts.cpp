#include "backends/opt/interrupts.hpp"

#include <algorithm>
#include <map>

#include "backends/opt/cursor.hpp"
#include "backends/opt/duplicator.hpp"
#include "backends/opt/scratch.hpp"
#include "backends/opt/shared_variables.hpp"

namespace poly8::opt {
namespace {

// Copies only spare a guard's time. Further threads share their functions, and save those functions' temporaries.
constexpr size_t kMostThreadsWithCopies = 4;

// The analyses of the module as it is now.
struct Survey {
    Survey(const Module& module, Handlers& handlers, bool findsHandlers = false)
        : graph(module),
          routes(module, graph),
          threads(routes, findsHandlers ? handlers = findHandlers(routes) : handlers) {}

    const CallGraph graph;
    const Routes routes;
    const Threads threads;
};

template <typename Action>
void forEachCall(Function& function, Action action) {
    for (Instruction& call : function.values)
        if (call.op == Op::Call && call.block != BlockId::None) action(call);
}

// Redirects the calls of `callers`, and of the copies that this makes, to copies of the functions that are shared.
void copyCallees(Module& module, std::vector<FunctionId> callers, const std::vector<bool>& isShared) {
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
            if (isNew) callers.push_back(entry->second = cloneFunction(module, callee, "interrupt"));
            call.symbol = module[entry->second].symbol;
        });
    }
}

// Whether the program's compiled code calls each function, and not only its assembly.
std::vector<bool> findCalled(const Routes& routes) {
    const Module& module = routes.module;
    std::vector<bool> isCalled(module.functions.size());
    for (const FunctionId id : module.functionIds())
        for (const Instruction& call : module[id].values) {
            if (!has(call.op, Calls) || call.block == BlockId::None) continue;
            for (const Entry& entry : routes.targetsOf(id, call))
                if (const FunctionId callee = functionAt(module, entry.symbol);
                    callee != FunctionId::None && module[callee].symbol == entry.symbol)
                    isCalled[index(callee)] = true;
        }
    return isCalled;
}

// The Scratch variables in which a gate that is also an ordinary sub may leave something for its caller.
std::set<SymbolId> resultsOf(const Threads& threads, const Gate& gate, const Threads::Tree& tree, bool hasCallers) {
    const Module& module = threads.routes.module;
    const Function& function = module[gate.function];
    std::set<SymbolId> results;
    for (const Instruction& store : function.values)
        if (store.op == Op::Store && store.symbol != SymbolId::None &&
            module[store.symbol].name == module[function.symbol].name + ".result")
            results.insert(store.symbol);

    const auto isAddress = [&](const Slot& slot) { return slot.type == module.pointerType(); };
    if (!hasCallers && std::ranges::none_of(function.signature.results, isAddress)) return results;
    for (const Routes::Node node : tree.nodes)
        forEachMention(threads.routes, node, [&](SymbolId id) {
            if (module[id].size > module.sizeOf(Type::Float) && module[id].owner == FunctionId::None &&
                threads.routes.flow.regionOf(id) != 0)
                results.insert(id);
        });
    return results;
}

}  // namespace

void Interrupts::separate() {
    if (!mayHaveHandlers(module)) return settleContention(nullptr);
    std::optional<Survey> survey(std::in_place, module, handlers, true);
    const auto update = [&] {
        pruneSymbols(module);
        survey.emplace(module, handlers);
    };
    settleContention(&survey->threads);
    if (handlers.gates.empty() && handlers.callbacks.empty()) return;
    update();

    if (!handlers.gates.empty()) {
        conditions = markScratchVariables(module, survey->graph, handlers, survey->threads);
        divertCallsOfGates();
        update();
    }
    copySharedFunctions(survey->threads);
    update();

    markFunctions(survey->threads);
    planGuards(survey->graph, survey->threads);
    markSharedVariables(module, survey->threads);
}

void Interrupts::guard() {
    if (handlers.gates.empty()) return;
    const Survey survey(module, handlers);
    markFunctions(survey.threads);
    addGuards(module, handlers, survey.threads, plans, conditions);
}

// Gives each Contended variable its value: whether any code that reads it may run in an interrupt.
void Interrupts::settleContention(const Threads* threads) {
    const auto isOpen = [](const Symbol& symbol) { return symbol.is(Contended) && !symbol.removed; };
    if (std::ranges::none_of(module.symbols, isOpen)) return;
    std::map<FunctionId, std::vector<ValueId>> loads;
    std::set<SymbolId> contended;
    for (const FunctionId id : module.functionIds())
        for (const Block& block : module[id].blocks)
            for (const ValueId value : block.code) {
                const Instruction& load = module[id][value];
                if (load.op != Op::Load || load.symbol == SymbolId::None || !isOpen(module[load.symbol])) continue;
                loads[id].push_back(value);
                if (threads != nullptr && threads->runsInInterrupt(id)) contended.insert(load.symbol);
            }

    for (const auto& [id, values] : loads) {
        Function& function = module[id];
        Replacements replacements(function);
        for (const ValueId load : values)
            replacements.replace(load, function.constant(Type::I8, contended.count(function[load].symbol)));
        replacements.apply();
        tidy(context, function);
    }
    pruneSymbols(module);
}

// The program's own calls of a handler go to a copy, which has no guard.
void Interrupts::divertCallsOfGates() {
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

void Interrupts::copySharedFunctions(const Threads& threads) {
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
        copyCallees(module, std::move(own.mapped()), isShared);
        ++count;
    }

    // Callbacks do not interrupt each other, so one set of copies takes them all out of the main program's way.
    copyCallees(module, inCallbacks, isMains);
}

void Interrupts::planGuards(const CallGraph& graph, const Threads& threads) {
    if (handlers.gates.empty()) return;
    const RegisterUses registers(threads, graph);
    const std::vector<bool> isCalled = findCalled(threads.routes);
    RegisterBytes shared = 0;
    for (size_t at = 0; at < handlers.gates.size(); ++at) {
        const Gate& gate = handlers.gates[at];
        const Threads::Tree& tree = threads.trees()[at];
        const bool isSub = gate.isAtStart && isCalled[index(gate.function)];
        const bool hasCallers = isSub || (!gate.isCertain && threads.of(gate.function) == Thread::Several);
        GuardPlan& plan = plans.emplace_back(GuardPlan{.results = resultsOf(threads, gate, tree, hasCallers)});

        // To a caller, the registers may be arguments and results.
        if (!gate.isCertain || gate.isLibraryEntry) continue;
        const RegisterUses::Split split = registers.of(gate, tree);
        plan.registers = isSub ? 0 : split.temporary;
        shared |= split.shared;
    }

    for (Symbol& symbol : module.symbols)
        if (symbol.kind == SymbolKind::Fixed && (registersAt(module, symbol.value, symbol.size) & shared) != 0)
            symbol.traits |= Volatile;
}

// A library's entries are compiled as one program. They rarely interrupt each other, and then their guard saves it all.
void Interrupts::markFunctions(const Threads& threads) {
    for (const FunctionId id : module.functionIds()) {
        uint16_t& traits = module[id].traits;
        traits &= ~Overlaps;
        if (threads.runsInCallback(id)) traits |= Isolated;
        if (!threads.runsInHandler(id)) continue;
        traits |= Isolated | InInterrupt;
        if (threads.of(id) == Thread::Several) traits |= Overlaps;
    }
    for (const Gate& gate : handlers.gates)
        if (!gate.isLibraryEntry) module[gate.function].traits |= Handler;
}

}  // namespace poly8::opt
