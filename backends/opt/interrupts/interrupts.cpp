// The order of the interrupt passes. interrupts.hpp describes the whole scheme and defines its terms.
//
// The handlers are searched for while the code is still as the program wrote it, and are then remembered. The other
// analyses are snapshots, which are built again whenever a pass has added or removed code.
#include "backends/opt/interrupts/interrupts.hpp"

#include <optional>
#include <set>
#include <utility>

#include "backends/opt/interrupts/contended_flags.hpp"
#include "backends/opt/interrupts/dispatch.hpp"
#include "backends/opt/interrupts/guards.hpp"
#include "backends/opt/interrupts/handler_copies.hpp"
#include "backends/opt/interrupts/last_calls.hpp"
#include "backends/opt/interrupts/shared_variables.hpp"
#include "backends/opt/interrupts/torn_reads.hpp"
#include "backends/opt/program/prune.hpp"

namespace poly8::opt {
namespace {

// The analyses that the passes share. Each refers to the ones before it, so they are rebuilt together.
class Analyses {
public:
    explicit Analyses(Module& module) : module(module) {}

    const CallGraph& callGraph() const { return *calls; }
    const CodeGraph& codeGraph() const { return *code; }
    const Threads& threads() const { return *threadsOfCode; }

    // In two steps, because the search for handlers needs the graphs, and the threads need the handlers.
    void buildGraphs() {
        threadsOfCode.reset();
        code.reset();
        calls.emplace(module);
        code.emplace(module, *calls);
    }
    void findThreads(const Handlers& handlers) { threadsOfCode.emplace(*code, handlers); }

    // After a pass. A function that has lost its last call is pruned first: code that nothing reaches would count as
    // the main program's, and make all that it uses seem shared.
    void update(const Handlers& handlers, bool passChangedCode) {
        const bool pruned = pruneSymbols(module);
        if (!passChangedCode && !pruned) return;
        buildGraphs();
        findThreads(handlers);
    }

private:
    Module& module;
    std::optional<CallGraph> calls;
    std::optional<CodeGraph> code;
    std::optional<Threads> threadsOfCode;
};

// Sets the traits that later passes and the code generators read. Those normally let functions share temporaries if the
// call graph shows that they are never active together, and the call graph shows neither interrupts nor callbacks.
//
// - Isolated: it shares no temporaries with other functions.
// - InInterrupt: it may run in an interrupt.
// - Overlaps: it may be active in a handler and in the interrupted code at once, so a guard must save its temporaries.
// - Handler: an interrupt enters compiled code here.
//
// The entries of an `%output library` get no traits, and so are compiled as one ordinary program. They rarely interrupt
// each other, and when they do, their guard saves everything.
void setFunctionTraits(Module& module, const Threads& threads) {
    for (const FunctionId id : module.functionIds()) {
        // Inlining may have ended the sharing since the first call of this.
        uint16_t& traits = module[id].traits;
        traits &= ~Overlaps;

        if (threads.runsInCallback(id)) traits |= Isolated;
        if (!threads.runsInHandler(id)) continue;
        traits |= Isolated | InInterrupt;
        if (threads.of(id) == Thread::Several) traits |= Overlaps;
    }

    for (const HandlerRun& handler : threads.handlerRuns())
        if (!handler.entry.isLibraryEntry) module[handler.entry.function].traits |= Handler;
}

}  // namespace

void Interrupts::separate() {
    if (!mayHaveHandlers(module)) {
        resolveContendedFlags(context, /*threads=*/nullptr);
        return;
    }

    Analyses analyses(module);
    const auto searchForHandlers = [&](std::set<Target> explained) {
        analyses.buildGraphs();
        handlers = findHandlers(analyses.codeGraph(), std::move(explained));
        analyses.findThreads(handlers);
    };
    searchForHandlers({});

    // First, so that the library's unneeded precautions are gone before anything is copied.
    const bool resolvedFlags = resolveContendedFlags(context, &analyses.threads());
    if (handlers.entries.empty() && handlers.callbacks.empty()) return;
    analyses.update(handlers, resolvedFlags);

    if (!handlers.entries.empty()) {
        analyses.update(handlers, turnLastCallsIntoJumps(module, handlers));

        // Subs that the library now calls, where it jumped to them, are no longer handlers. The second search is told
        // that their addresses are explained, or it would take them for handlers again because those escape.
        if (moveGuardsToDispatch(module, handlers, analyses.codeGraph())) searchForHandlers(handlers.reachedTargets);

        // Before any function is copied. A copy uses the original's variables, and would not count as their owner.
        counters = markScratchVariables(module, analyses.callGraph(), analyses.threads());

        // Scratch is a trait that no analysis reads, but each counter comes with code.
        const bool redirected = redirectCallsOfHandlers(module, handlers);
        analyses.update(handlers, redirected || !counters.empty());
    }

    // Functions first, since a variable can be copied only for code that a single thread runs.
    const bool copiedFunctions = copySharedFunctions(module, context.policy, analyses.threads());
    analyses.update(handlers, copiedFunctions);
    if (!handlers.entries.empty()) {
        const bool copiedVariables = copyScratchVariables(module, analyses.threads(), counters);
        analyses.update(handlers, copiedVariables);
    }

    // What is still shared now stays shared. The last step needs the Volatile traits that the two before it set.
    const Threads& threads = analyses.threads();
    setFunctionTraits(module, threads);
    plans = planGuards(module, analyses.callGraph(), threads);
    markSharedVariables(module, threads);
    preventTornReads(module, threads);
}

void Interrupts::guard() {
    if (handlers.entries.empty()) return;

    Analyses analyses(module);
    analyses.buildGraphs();
    analyses.findThreads(handlers);

    setFunctionTraits(module, analyses.threads());
    addGuards(module, analyses.threads(), plans, counters);
}

}  // namespace poly8::opt
