// Finds the static locals that are working storage (the trait Scratch), in the subs that an interrupt handler may enter
// while another call of them is active. A handler gets its own copy of those, or saves and restores them. Either
// mistake breaks a program:
//
//     sub digits(uword n) -> str {            sub note(ubyte who, ubyte value) -> ubyte {
//         str text = "?????"                      ubyte[2] latest
//         ... fills text ...                      latest[who] = value
//         return text                             return latest[1]
//     }                                       }
//
// If `text` is not Scratch, a handler's call overwrites the digits that the main program is printing. If `latest` is,
// the restore takes away what the handler has noted there.
//
// Each local of such a sub starts as a candidate, and every function that uses it is examined. It is Scratch if calls
// set it before they read it. For a scalar, liveness proves that. For an array it is a guess from the pattern of the
// stores. The sub that declares a variable is its owner. A thread is the main program, one vector's handlers, or a
// callback.
//
// A guess is hedged. The owner gets a byte that counts its active calls, and the handler saves the array only if that
// is not 0. If the array does carry state, what a handler notes in it is then lost only when it interrupts the owner.
//
// A sub is *nested* if it runs only within another's call, and *twins* count as one owner: see activations.hpp.
// Automatic marks a sub's scalar parameters and locals, and Exposed
// what assembly names or what is @shared or @dirty. threads.of() is the one thread that uses a function or variable, or
// Thread::Several. A HandlerRun has a handler's `entry`, and the `nodes` (functions and pieces of assembly) that it may
// run. It mayRestart() if it can interrupt itself. Code *mentions* a variable if it accesses it or takes its address. A
// split array keeps its low and its high bytes in separate halves, or lanes.
#include "backends/opt/interrupts/scratch_variables.hpp"

#include <algorithm>
#include <set>

#include "backends/opt/interrupts/analysis/activations.hpp"
#include "backends/opt/interrupts/byte_counters.hpp"
#include "backends/opt/rewrite/slots.hpp"

namespace poly8::opt {
namespace {

// How one function, together with the nested subs that it calls, uses one variable. "First" is in reverse postorder.
// Neither of the `starts` flags is set if the first use takes the variable's address.
struct UsePattern {
    MemorySlot ownAccesses;  // the function's own loads and stores, without those of the nested subs
    bool startsWithLoad = false;
    bool startsWithOwnStore = false;
    bool isStoredWhole = false;  // some store covers all its bytes

    // The call may write all of it. If not, there is at most one store, outside any loop, to one element at a variable
    // index. That updates a table, and the other elements keep their values.
    bool mayBeFilled = false;
    int elementStores = 0;
};

// Finds the UsePattern of each symbol that a function uses. A nested sub is read as if it were inlined at its first
// call, since it is part of the same activation and works on its parent's locals.
class PatternFinder {
public:
    PatternFinder(const Module& module, Activations& activations, FunctionId id)
        : module(module), activations(activations), outerId(id), outer(module[id]), visited{id} {
        visit(outer);
    }

    std::map<SymbolId, UsePattern> patterns;

private:
    void visit(const Function& function) {
        const bool hasLoops = hasCycle(function);
        for (const BlockId block : reversePostorder(function))
            for (const ValueId value : function[block].code) {
                const Instruction& instruction = function[value];

                // Whoever gets the address may fill the variable, as sys.memset() does.
                for (const ValueId operand : instruction.operands)
                    if (function[operand].op == Op::Address) patterns[function[operand].symbol].mayBeFilled = true;

                if (isAccess(instruction) && instruction.symbol != SymbolId::None)
                    noteAccess(function, value, hasLoops);
                if (instruction.op == Op::Call) visitIfNested(module[instruction.symbol].function);
            }
    }

    void visitIfNested(FunctionId id) {
        const Function& callee = module[id];
        if (callee.kind != FunctionKind::Code || !activations.runsWithin(id, outerId)) return;
        if (visited.insert(id).second) visit(callee);
    }

    void noteAccess(const Function& function, ValueId value, bool hasLoops) {
        const Instruction& access = function[value];
        const auto [entry, isFirstUse] = patterns.try_emplace(access.symbol);
        UsePattern& pattern = entry->second;
        const bool isOwn = &function == &outer;
        if (isOwn) pattern.ownAccesses.accesses.push_back(value);

        if (access.op == Op::Load) {
            pattern.startsWithLoad |= isFirstUse;
            return;
        }
        pattern.startsWithOwnStore |= isFirstUse && isOwn;
        pattern.isStoredWhole |= module.sizeOf(accessType(function, access)) == module[access.symbol].size;

        // An element of a split word array takes two stores, which count as one.
        if ((access.flags & HighLane) == 0) ++pattern.elementStores;

        // Three kinds of store count as filling. One at a constant offset, as in `text[0] = c`, writes the same bytes
        // in every call, so those carry nothing to the next. Several stores, or one in a loop, may cover the whole
        // array. A block is in a loop if it is among the blocks after itself.
        const auto isInLoop = [&] { return hasLoops && blocksAfter(function, access.block)[index(access.block)]; };
        pattern.mayBeFilled |= isDirect(function, access) || pattern.elementStores > 1 || isInLoop();
    }

    const Module& module;
    Activations& activations;
    FunctionId outerId;
    const Function& outer;
    std::set<FunctionId> visited;
};

// Whether the function may return an address inside the array. This is a flow-insensitive taint analysis: the address
// is followed through pointer-sized operations, through named variables, and from a call's arguments to its results. It
// is shallow: an address that is taken apart into bytes, or passed through a pointer's target, is missed, and the array
// is then saved only while a call is active.
bool mayReturnAddressOf(const Module& module, const Function& function, SymbolId array) {
    std::set<SymbolId> taintedVariables;
    std::vector<bool> taintedValues(function.values.size());
    const auto isTainted = [&](ValueId value) {
        return taintedValues[index(value)] || (function[value].op == Op::Address && function[value].symbol == array);
    };
    const auto becomesTainted = [&](const Instruction& instruction) {
        // A Call has no type, but passes the taint on to its Results.
        if (instruction.type != module.pointerType() && instruction.op != Op::Call) return false;

        // A load through the address gives an element, and not the address.
        if (instruction.op == Op::Load)
            return instruction.symbol != SymbolId::None && taintedVariables.contains(instruction.symbol);
        return std::ranges::any_of(instruction.operands, isTainted);
    };

    // Loops and variables carry the address backwards in the code, so this repeats until nothing is added.
    bool changed = true;
    while (changed) {
        changed = false;
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) {
                const Instruction& instruction = function[value];
                if (instruction.op == Op::Return && std::ranges::any_of(instruction.operands, isTainted)) return true;

                // A store through a pointer adds SymbolId::None to the set, which no load matches.
                if (instruction.op == Op::Store && isTainted(instruction.operands[kStored]))
                    changed |= taintedVariables.insert(instruction.symbol).second;

                if (taintedValues[index(value)] || !becomesTainted(instruction)) continue;
                taintedValues[index(value)] = true;
                changed = true;
            }
    }
    return false;
}

// The library declares some of its globals @scratch, such as conv.string_out. That is wrong for one that a program uses
// to pass a result between threads:
//
//     sub start() { void conv.str_uw(score) ... }         sub tick() { draw(conv.string_out) }
//
// If the library works in the variable for only one thread, any other thread that names it can only be reading that
// result. So it loses the trait, and is shared. A variable that assembly names is left alone, and so is a sub's local.
void shareLibraryResults(Module& module, const Threads& threads) {
    const CodeGraph& graph = threads.graph;
    const auto isLibraryCode = [&](CodeGraph::Node node) {
        if (const auto piece = graph.pieceOf(node)) return !module[*piece].flow.isProgramsOwn;
        const FunctionId function = graph.functionOf(node);
        return function != FunctionId::None && module[function].is(FromLibrary);
    };

    // By symbol: the threads in which library code uses it.
    std::vector<Thread> libraryThreads(module.symbols.size());
    for (CodeGraph::Node node = 0; node < graph.size(); ++node) {
        if (!isLibraryCode(node) || threads.of(node) == Thread::None) continue;
        graph.forEachMention(
            node, [&](SymbolId id) { libraryThreads[index(id)] = join(libraryThreads[index(id)], threads.of(node)); });
    }

    // A variable with an owner is a local. isSingle() is false for none and for several.
    for (uint32_t at = 0; at < libraryThreads.size(); ++at) {
        Symbol& symbol = module.symbols[at];
        if (symbol.owner != FunctionId::None || symbol.is(Exposed)) continue;
        if (isSingle(libraryThreads[at]) && threads.of(static_cast<SymbolId>(at)) == Thread::Several)
            symbol.traits &= ~Scratch;
    }
}

class ScratchMarker {
public:
    ScratchMarker(Module& module, const CallGraph& callGraph, const Threads& threads)
        : module(module),
          callGraph(callGraph),
          threads(threads),
          graph(threads.graph),
          activations(module, callGraph) {}

    ActiveCallCounters run() {
        findCandidates();
        for (const FunctionId id : module.functionIds()) examineUsesIn(id);
        rejectThoseInOutsideAssembly();

        ActiveCallCounters counters;
        for (const auto& [variable, verdict] : candidates) {
            if (verdict == Verdict::Undecided) continue;
            module[variable].traits |= Scratch;
            if (verdict == Verdict::Scratch) continue;

            // Volatile keeps later passes from moving its accesses out from between the counter's two steps.
            module[variable].traits |= Volatile;
            counters.emplace(variable, counterOf(fillers[variable]));
        }
        return counters;
    }

private:
    // A variable that may hold state has no verdict: it is erased from the candidates, and never comes back.
    enum class Verdict : uint8_t {
        Undecided,           // no use has shown it to be working storage. If none does, it is left as it is
        Scratch,             // always saved
        ScratchWhileActive,  // saved only if the interrupt finds a call of its owner active
    };

    // By index(FunctionId): whether a handler may call it while another call of it is active.
    std::vector<bool> findReenteredFunctions() const {
        std::vector<bool> reentered(module.functions.size());
        for (const HandlerRun& handler : threads.handlerRuns())
            for (const CodeGraph::Node node : handler.nodes) {
                const FunctionId id = graph.functionOf(node);
                if (id != FunctionId::None && (threads.of(id) == Thread::Several || handler.mayRestart()))
                    reentered[index(id)] = true;
            }

        // A handler that starts at a label inside a sub is no second call of that sub. The sub's locals are in scope
        // for both parts, and are how they talk to each other.
        for (const HandlerRun& handler : threads.handlerRuns())
            if (!handler.entry.isAtStart) reentered[index(handler.entry.function)] = false;
        return reentered;
    }

    // A Slab is a block from memory(), which is shared like a global wherever it is declared. What is Scratch already
    // needs no verdict.
    void findCandidates() {
        const std::vector<bool> reentered = findReenteredFunctions();
        for (uint32_t at = 0; at < module.symbols.size(); ++at) {
            const Symbol& symbol = module.symbols[at];
            const bool isLocal =
                symbol.kind == SymbolKind::Variable && !symbol.removed && symbol.owner != FunctionId::None;
            if (!isLocal || symbol.is(Scratch | Slab)) continue;

            // One twin may run in the handler, and another in the code that it interrupts.
            const auto id = static_cast<SymbolId>(at);
            const bool mayBeInTwins = threads.of(id) == Thread::Several && activations.twinsOf(symbol.owner).size() > 1;
            if (!reentered[index(symbol.owner)] && !mayBeInTwins) continue;

            candidates.emplace(id, Verdict::Undecided);
            for (const FunctionId twin : activations.twinsOf(symbol.owner)) owners.insert(twin);
        }
    }

    // Prog8 lets any sub name another's locals, so every function is examined, and each can reject a candidate. An
    // outsider must set the variable before it reads it, as in `f.x = 1; f()`, since one that reads first is after a
    // value that some call has left. The guess is open to the owner alone, whose calls the counter counts. An owner is
    // examined even if only its nested subs mention the variable. Of several verdicts for Scratch, the last one stands.
    void examineUsesIn(FunctionId id) {
        std::set<SymbolId> mentioned;
        graph.forEachMention(CodeGraph::nodeOf(id), [&](SymbolId symbol) {
            if (candidates.contains(symbol)) mentioned.insert(symbol);
        });
        if (mentioned.empty() && !owners.contains(id)) return;

        SlotLiveness liveness(module, callGraph, id);
        const PatternFinder finder(module, activations, id);
        for (const auto& [variable, pattern] : finder.patterns) {
            if (!candidates.contains(variable)) continue;

            // A nested sub runs as part of its owner's call, so its uses are already in the owner's pattern.
            const FunctionId owner = module[variable].owner;
            const bool isOwner = activations.areTwins(owner, id);
            const bool isOutsider = mentioned.contains(variable) && !activations.runsWithin(id, owner);
            if (!isOwner && !isOutsider) continue;
            if (isOwner) fillers[variable].insert(id);

            if (isSetBeforeUse(variable, pattern, liveness)) {
                candidates[variable] = Verdict::Scratch;
            } else if (isOwner && seemsFilledByEachCall(variable, pattern)) {
                // A buffer that is returned is still in use after the call, when the counter is 0 again.
                const bool isReturned = mayReturnAddressOf(module, module[id], variable);
                candidates[variable] = isReturned ? Verdict::Scratch : Verdict::ScratchWhileActive;
            } else {
                candidates.erase(variable);
            }
        }
    }

    // The proof, which only a scalar allows, since a store to one element leaves the others as they were. On every path
    // through the function, a store comes before any load: the variable is not `liveOnEntry`. The liveness sees only
    // the function's own accesses, so `startsWithOwnStore` stands in for those of its nested subs.
    bool isSetBeforeUse(SymbolId variable, const UsePattern& pattern, SlotLiveness& liveness) const {
        const bool isScalar = pattern.isStoredWhole || module[variable].is(Automatic);
        return isScalar && pattern.startsWithOwnStore && !liveness.of(pattern.ownAccesses).liveOnEntry;
    }

    // The guess. A constant table also has its address taken, so something must be able to write the variable: a Store
    // that the points-to analysis (`flow`) has found, or assembly to which the address escapes.
    bool seemsFilledByEachCall(SymbolId variable, const UsePattern& pattern) const {
        const bool mayBeWritten = graph.flow.isWritten(variable) || graph.flow.escapes(variable);
        return !pattern.startsWithLoad && pattern.mayBeFilled && mayBeWritten;
    }

    // Assembly outside the owner may use the variable at any time, and the order of its accesses is not known.
    void rejectThoseInOutsideAssembly() {
        for (const auto& [piece, owner] : graph.addresses.pieces()) {
            const ScopeId scope = module[piece].scope;
            graph.forEachMention(graph.nodeOf(piece), [&](SymbolId symbol) {
                if (candidates.contains(symbol) && !activations.liesWithin(scope, module[symbol].owner))
                    candidates.erase(symbol);
            });
        }
    }

    // The byte that counts the active calls of a sub's twins. The first request adds it, and the code that keeps it.
    SymbolId counterOf(const std::set<FunctionId>& twins) {
        if (const auto known = countersByFunction.find(twins); known != countersByFunction.end()) return known->second;

        const Function& function = module[*twins.begin()];
        const SymbolId counter = module.add(Symbol{.name = module[function.symbol].name + ".active_calls",
                                                   .assemblyName = "prog8_active_calls",
                                                   .scope = function.scope,
                                                   .span = module[function.symbol].span,
                                                   .traits = Volatile,
                                                   .size = 1});
        countersByFunction.emplace(twins, counter);
        for (const FunctionId id : twins) countCalls(module[id], counter);
        return counter;
    }

    // The steps need not be atomic: a handler that comes in the middle of one leaves the count as it found it. An exit
    // from inside assembly gets no step, so the call goes on counting as active.
    void countCalls(Function& function, SymbolId counter) {
        stepCounter(module, function, Inserter::atStart(function, BlockId::Entry), counter, 1);
        for (const BlockId block : function.blockIds()) {
            const Op exit = function[function.terminator(block)].op;
            if (exit == Op::Return || exit == Op::Goto)
                stepCounter(module, function, Inserter::atEnd(function, block), counter, -1);
        }
    }

    Module& module;
    const CallGraph& callGraph;
    const Threads& threads;
    const CodeGraph& graph;
    Activations activations;
    std::map<SymbolId, Verdict> candidates;
    std::map<SymbolId, std::set<FunctionId>> fillers;  // by candidate: those of its owner's twins that use it
    std::set<FunctionId> owners;                       // of the candidates
    std::map<std::set<FunctionId>, SymbolId> countersByFunction;
};

}  // namespace

ActiveCallCounters markScratchVariables(Module& module, const CallGraph& callGraph, const Threads& threads) {
    shareLibraryResults(module, threads);
    return ScratchMarker(module, callGraph, threads).run();
}

}  // namespace poly8::opt
