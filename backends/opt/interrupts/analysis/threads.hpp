// Sorts code and variables by the thread of execution that uses them.
//
// A thread here is code of which one run never overlaps another: the main program, all the handlers behind one vector,
// or one callback. (A handler is a compiled function at which an interrupt arrives, and a callback is any other
// function that assembly or the system may call.) Whatever only one thread uses is safe. Whatever belongs to
// Thread::Several may be in use when an interrupt comes, and needs a copy, a guard, or Volatile:
//
//     sub start() { sys.set_irq(&tick)   repeat { draw()  log() } }
//     sub tick()  { play()  log() }
//
// `draw` is Main's, `play` belongs to the thread of `tick`, and `log` with its variables to Several.
#pragma once

#include <vector>

#include "backends/opt/interrupts/analysis/handlers.hpp"

namespace poly8::opt {

// A flat lattice, with None at the bottom, Several at the top, and the single threads side by side between them.
enum class Thread : uint32_t {
    None,     // nothing uses it
    Several,  // more than one thread does
    Main,
    Dispatchers,    // the assembly between a vector and its handler, where no other thread runs it
    FirstNumbered,  // the threads of handlers, and then those of callbacks, count up from here
};

constexpr Thread join(Thread first, Thread second) {
    if (first == Thread::None) return second;
    if (second == Thread::None || second == first) return first;
    return Thread::Several;
}

constexpr bool isSingle(Thread thread) { return thread != Thread::None && thread != Thread::Several; }

// One handler with all that it runs.
struct HandlerRun {
    const HandlerEntry& entry;
    Thread thread = Thread::None;
    std::vector<CodeGraph::Node> nodes;  // its own function first. Empty if that has been removed
    bool unmasksInterrupts = false;      // some assembly among them does

    // Whether the handler can be entered again before it has ended, which decides what its runs share.
    bool interruptsItself = false;

    // The same by `nodes`, for the guards. It also holds for a handler at a label whose sub unmasks interrupts only in
    // code that the handler never runs.
    bool mayRestart() const { return entry.restartsWhileMasked() || unmasksInterrupts; }
};

// A snapshot, like the graph. It refers to both arguments.
class Threads {
public:
    using Node = CodeGraph::Node;

    Threads(const CodeGraph& graph, const Handlers& handlers);

    const CodeGraph& graph;

    Thread of(Node node) const { return facts[node].thread; }
    Thread of(FunctionId function) const { return factsOf(function).thread; }
    // By the code that names the variable. Accesses through pointers are not counted.
    Thread of(SymbolId variable) const { return variableThreads[index(variable)]; }

    // Whom the function's loads and stores count for. A handler that can interrupt itself needs no copies of the code
    // that only it runs, but its runs share their variables as two threads would. So that code counts as Several.
    Thread ofAccessesIn(FunctionId function) const {
        return factsOf(function).inRestartingHandler ? Thread::Several : of(function);
    }

    // Thread::Several does not say which threads they are. These do, and more than one may hold.
    bool runsInMain(FunctionId function) const { return factsOf(function).inMain; }
    bool runsInCallback(FunctionId function) const { return factsOf(function).inCallback; }
    bool runsInHandler(FunctionId function) const { return factsOf(function).inHandler; }
    // In a handler, or in an entry of an `%output library`, which a host may call from an interrupt.
    bool mayRunInInterrupt(FunctionId function) const { return factsOf(function).inHandlerOrLibraryEntry; }

    // One for each of Handlers::entries, in the same order.
    const std::vector<HandlerRun>& handlerRuns() const { return runs; }

private:
    struct Facts {
        Thread thread = Thread::None;
        bool isHandler = false;
        bool isDispatcher = false;
        bool inMain = false;
        bool inCallback = false;
        bool inHandler = false;
        bool inHandlerOrLibraryEntry = false;
        bool inRestartingHandler = false;
    };

    const Facts& factsOf(FunctionId function) const { return facts[CodeGraph::nodeOf(function)]; }
    Thread newThread() { return Thread{nextThread++}; }

    void markHandlersAndDispatchers(const Handlers& handlers);
    bool isFalseEdge(Node from, Node to) const;
    void findHandlerRuns(const Handlers& handlers);
    void collectNodes(HandlerRun& run, std::vector<const HandlerEntry*>& lastVisitors) const;
    void numberHandlerThreads();
    void propagateMainAndCallbacks(const Handlers& handlers);
    void giveUnreachedCodeToMain();
    void propagate(Node root, Thread thread);
    void joinHandlerThreads();
    void findThreadsOfVariables();

    std::vector<Facts> facts;             // by node
    std::vector<Thread> variableThreads;  // by index(SymbolId)
    std::vector<HandlerRun> runs;
    uint32_t nextThread = index(Thread::FirstNumbered);
};

}  // namespace poly8::opt
