// Finds which thread (the main program, the handlers behind one interrupt vector, or a callback) runs each function and
// piece of assembly. Each thread is propagated from its root along the edges of the CodeGraph, and a node that two
// threads reach becomes Thread::Several. A variable then takes the threads of the code that names it.
//
// A dispatcher is assembly that an interrupt runs on its way from the vector to the handler.
//
// A piece is one %asm statement, or the body of an asmsub (a sub written in assembly). An address is *lost* if it goes
// where CodeAddresses cannot follow it, and the graph's unknown node leads to all of those. The threads are only as
// complete as the search for handlers: the code of one that it has missed counts as a callback's or the main program's.
#include "backends/opt/interrupts/analysis/threads.hpp"

#include <algorithm>
#include <utility>

#include "backends/opt/interrupts/analysis/unmasking.hpp"

namespace poly8::opt {

Threads::Threads(const CodeGraph& graph, const Handlers& handlers)
    : graph(graph), facts(graph.size()), variableThreads(graph.module.symbols.size()) {
    markHandlersAndDispatchers(handlers);
    findHandlerRuns(handlers);
    numberHandlerThreads();

    // The handlers' threads are joined in last. propagate() stops at a node that does not change, and so would stop
    // early at one that a handler had made Several without doing the same to all its successors.
    propagateMainAndCallbacks(handlers);
    giveUnreachedCodeToMain();
    joinHandlerThreads();

    findThreadsOfVariables();
}

void Threads::markHandlersAndDispatchers(const Handlers& handlers) {
    for (const HandlerEntry& handler : handlers.entries) facts[CodeGraph::nodeOf(handler.function)].isHandler = true;

    // An asmsub has two nodes, one for the function and one for its body, and both count.
    for (const auto& [piece, owner] : graph.addresses.pieces()) {
        if (!handlers.dispatchers.contains(piece)) continue;
        facts[graph.nodeOf(piece)].isDispatcher = true;
        if (owner != FunctionId::None && graph.module[owner].kind != FunctionKind::Code)
            facts[CodeGraph::nodeOf(owner)].isDispatcher = true;
    }
}

// The graph has edges into interrupt code that no thread takes by itself. Following them would make every handler seem
// to be called by the main program too.
bool Threads::isFalseEdge(Node from, Node to) const {
    if (!facts[to].isHandler && !facts[to].isDispatcher) return false;

    // An unknown call leads to every lost address, but this one is lost because it was installed in a vector.
    if (from == graph.unknownNode()) return true;

    // A dispatcher of the library's goes on to a handler only in an interrupt, even if other code shares the
    // dispatcher. Nothing like that is known of the program's own assembly, so its edges count.
    const auto piece = graph.pieceOf(from);
    const bool isLibraryDispatcher = piece && facts[from].isDispatcher && !graph.module[*piece].flow.isProgramsOwn;
    return isLibraryDispatcher && facts[to].isHandler;
}

void Threads::findHandlerRuns(const Handlers& handlers) {
    if (handlers.entries.empty()) return;
    const UnmaskingSearch unmasking(graph, [this](Node from, Node to) { return isFalseEdge(from, to); });

    // By node. Noting who visited it last, in place of a flag, saves clearing the table for each handler.
    std::vector<const HandlerEntry*> lastVisitors(graph.size());

    for (const HandlerEntry& handler : handlers.entries) {
        HandlerRun& run = runs.emplace_back(HandlerRun{.entry = handler});
        if (graph.module[handler.function].removed) continue;

        collectNodes(run, lastVisitors);
        run.interruptsItself = handler.restartsWhileMasked() || unmasking.mayUnmask(handler);

        for (const Node node : run.nodes) {
            facts[node].inHandlerOrLibraryEntry = true;
            if (!handler.isLibraryEntry) facts[node].inHandler = true;
            if (run.interruptsItself) facts[node].inRestartingHandler = true;
        }
    }
}

void Threads::collectNodes(HandlerRun& run, std::vector<const HandlerEntry*>& lastVisitors) const {
    const Module& module = graph.module;
    const HandlerEntry& handler = run.entry;
    const auto reach = [&](Node node) {
        if (std::exchange(lastVisitors[node], &handler) != &handler) run.nodes.push_back(node);
    };

    // The handler's own function is not expanded by its edges, because only the blocks that the interrupt can reach
    // count. Nor do its Gotos: what it jumps to is a handler in its own right.
    const Function& function = module[handler.function];
    std::vector<Node> firstNodes{CodeGraph::nodeOf(handler.function)};
    for (const BlockId block : handler.reachableBlocks(module))
        for (const ValueId value : function[block].code)
            if (function[value].op != Op::Goto) graph.appendSuccessors(handler.function, function[value], firstNodes);
    std::ranges::for_each(firstNodes, reach);

    // The list is its own worklist. Its first node is the function that has just been expanded.
    for (size_t at = 1; at < run.nodes.size(); ++at) {
        const Node node = run.nodes[at];
        if (const auto piece = graph.pieceOf(node)) run.unmasksInterrupts |= module[*piece].flow.unmasksInterrupts;
        for (const Node next : graph.successorsOf(node))
            if (!isFalseEdge(node, next)) reach(next);
    }
}

// The handlers behind one vector take turns, like the parts of a raster chain, so they are one thread. That fails if
// any of them unmasks interrupts, and for a handler that another vector also leads to. Those each get a thread of their
// own.
void Threads::numberHandlerThreads() {
    std::set<VectorId> nestingVectors;
    for (const HandlerRun& run : runs)
        if (run.unmasksInterrupts) nestingVectors.insert(run.entry.vectors.begin(), run.entry.vectors.end());

    std::map<VectorId, Thread> threadsByVector;
    for (HandlerRun& run : runs) {
        run.thread = newThread();

        const std::set<VectorId>& vectors = run.entry.vectors;
        const bool takesTurns = vectors.size() == 1 && !nestingVectors.contains(*vectors.begin());
        if (takesTurns) run.thread = threadsByVector.try_emplace(*vectors.begin(), run.thread).first->second;
    }
}

// `inMain` and `inCallback` are each read off right after their threads are propagated, before a later thread can turn
// the node into Several and hide which ones it had.
void Threads::propagateMainAndCallbacks(const Handlers& handlers) {
    const Module& module = graph.module;
    if (module.entry != FunctionId::None) propagate(CodeGraph::nodeOf(module.entry), Thread::Main);
    for (Facts& node : facts) node.inMain = node.thread == Thread::Main;

    // The handlers were found earlier, and passes may have removed some of the functions since.
    for (const FunctionId id : handlers.callbacks)
        if (!module[id].removed) propagate(CodeGraph::nodeOf(id), newThread());
    for (Facts& node : facts) node.inCallback = node.thread != Thread::None && node.thread != Thread::Main;
}

// Code that pruning has kept, but that nothing is seen to reach, is called by the start-up code or by a host program.
void Threads::giveUnreachedCodeToMain() {
    const auto giveIfUnreached = [&](Node node) {
        const bool isInterruptCode = facts[node].inHandlerOrLibraryEntry || facts[node].isDispatcher;
        if (facts[node].thread == Thread::None && !isInterruptCode) propagate(node, Thread::Main);
    };
    for (const FunctionId id : graph.module.functionIds()) giveIfUnreached(CodeGraph::nodeOf(id));
    for (const auto& [piece, owner] : graph.addresses.pieces()) giveIfUnreached(graph.nodeOf(piece));
}

// A node changes at most twice, from None to one thread to Several, so all calls together take linear time.
void Threads::propagate(Node root, Thread thread) {
    std::vector<Node> worklist{root};
    while (!worklist.empty()) {
        const Node node = worklist.back();
        worklist.pop_back();

        const Thread joined = join(facts[node].thread, thread);
        if (joined == facts[node].thread) continue;
        facts[node].thread = joined;
        for (const Node next : graph.successorsOf(node))
            if (!isFalseEdge(node, next)) worklist.push_back(next);
    }
}

void Threads::joinHandlerThreads() {
    for (const HandlerRun& run : runs)
        for (const Node node : run.nodes) facts[node].thread = join(facts[node].thread, run.thread);

    // Dispatchers run before their handlers, and so are in no HandlerRun, but their variables must count as used.
    for (Facts& node : facts)
        if (node.isDispatcher && node.thread == Thread::None) node.thread = Thread::Dispatchers;
}

void Threads::findThreadsOfVariables() {
    for (Node node = 0; node < graph.size(); ++node) {
        if (of(node) == Thread::None) continue;
        graph.forEachMention(node, [&](SymbolId id) { variableThreads[index(id)] = join(of(id), of(node)); });
    }
}

}  // namespace poly8::opt
