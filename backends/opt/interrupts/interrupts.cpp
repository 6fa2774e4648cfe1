#include "backends/opt/interrupts/interrupts.hpp"

#include <algorithm>
#include <map>

#include "backends/opt/interrupts/dispatch.hpp"
#include "backends/opt/interrupts/handler_copies.hpp"
#include "backends/opt/interrupts/scratch.hpp"
#include "backends/opt/interrupts/shared_variables.hpp"
#include "backends/opt/interrupts/whole_loads.hpp"
#include "backends/opt/program/prune.hpp"
#include "backends/opt/rewrite/replacements.hpp"
#include "backends/opt/simplify/simplify_function.hpp"

namespace poly8::opt {
namespace {

// The analyses of the module as it is now.
struct Survey {
    Survey(const Module& module, Handlers& handlers, bool findsHandlers = false, const std::set<Entry>& explained = {})
        : graph(module),
          routes(module, graph),
          threads(routes, findsHandlers ? handlers = findHandlers(routes, explained) : handlers) {}

    const CallGraph graph;
    const Routes routes;
    const Threads threads;
};

// The Scratch variables in which a gate may leave something for a caller. If it may be an ordinary callback, that is
// every buffer, so that its guard changes nothing that a caller could see.
std::set<SymbolId> resultsOf(const Threads& threads, const Gate& gate, const Threads::Tree& tree) {
    const Module& module = threads.routes.module;
    const Function& function = module[gate.function];
    const auto isAddress = [&](const Slot& slot) { return slot.type == module.pointerType(); };
    const bool leavesBuffers =
        gate.isLibraryEntry ? std::ranges::any_of(function.signature.results, isAddress) : !gate.isCertain;

    std::set<SymbolId> results;
    for (const Routes::Node node : tree.nodes)
        forEachMention(threads.routes, node, [&](SymbolId id) {
            const Symbol& variable = module[id];
            const bool isBuffer = variable.owner != FunctionId::None ? !variable.is(Automatic | Exposed)
                                                                     : variable.size > module.sizeOf(Type::Float) &&
                                                                           threads.routes.flow.regionOf(id) != 0;
            const bool isResult = std::ranges::count(function.resultVariables, id) != 0;
            if ((leavesBuffers && isBuffer) || isResult) results.insert(id);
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
        if (guardAtDispatch(module, handlers, survey->threads))
            survey.emplace(module, handlers, true, handlers.entered);
        conditions = markScratchVariables(module, survey->graph, handlers, survey->threads);
        divertCallsOfGates(module, handlers);
        update();
    }
    copySharedFunctions(module, handlers, survey->threads);
    update();
    if (!handlers.gates.empty()) {
        copyScratchVariables(module, handlers, survey->threads, conditions);
        update();
    }

    markFunctions(survey->threads);
    planGuards(survey->graph, survey->threads);
    markSharedVariables(module, survey->threads);
    keepLoadsWhole(module, handlers, survey->threads);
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
        simplifyFunction(context, function);
    }
    pruneSymbols(module);
}

void Interrupts::planGuards(const CallGraph& graph, const Threads& threads) {
    if (handlers.gates.empty()) return;
    const RegisterUses registers(threads, graph);
    RegisterBytes shared = 0;
    for (size_t at = 0; at < handlers.gates.size(); ++at) {
        const Gate& gate = handlers.gates[at];
        const Threads::Tree& tree = threads.trees()[at];
        GuardPlan& plan = plans.emplace_back(GuardPlan{.results = resultsOf(threads, gate, tree)});

        // To a callback, the registers may be arguments and results.
        if (!gate.isCertain && !gate.isLibraryEntry) continue;
        const RegisterUses::Split split = registers.of(gate, tree);
        plan.registers = split.temporary;
        if (!gate.isLibraryEntry) shared |= split.shared;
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
