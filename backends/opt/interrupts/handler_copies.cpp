// Copies functions and variables, so that an interrupt handler shares less with the code that it interrupts:
//
//     txt.print(conv.str_uw(score))       ; in the main program
//     draw(conv.str_ub(lives))            ; in a handler, which overwrites the digits that are being printed
//
// The handler first gets its own copies of conv's subs. Only those copies then use conv.string_out on its behalf, so
// they can be pointed at a copy of that variable too. All of this is an optimization: whatever is not copied, the
// handler's guard saves and restores in each interrupt.
//
// A thread is the main program, the handlers behind one vector, or a callback. Scratch is the trait of a variable that
// is working storage, and carries nothing from one thread to another.
//
// threads.of() gives the one thread that uses a function or variable, or Thread::Several. A function Escapes if its
// address is taken, and a Pinned one contains assembly or is entered at a label. A guard is the code that saves and
// restores. `counters` lists the Scratch variables that are only guessed to be working storage. A node is a function or
// a piece of assembly, and it *mentions* the variables that it accesses by name or takes the address of. A handler that
// is not `isCertain` may be an ordinary callback.
#include "backends/opt/interrupts/handler_copies.hpp"

#include <map>
#include <set>
#include <string>
#include <utility>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/clone.hpp"

namespace poly8::opt {
namespace {

// Each thread may copy much of the program, so this bounds the growth. Further threads share their functions, and their
// guards save those functions' temporaries. docs/interrupts.md states the number.
constexpr size_t kMostThreadsWithCopies = 4;

// In estimated bytes. Where size counts, a larger function stays shared: a guard takes ten bytes for each byte of its
// variables and temporaries, and they are few beside its code.
constexpr int kLargestCopyForSize = 120;

template <typename Action>
void forEachCall(Function& function, Action action) {
    for (Instruction& call : function.values)
        if (call.op == Op::Call && isInCode(call)) action(call);
}

// Assembly defines labels, which cannot exist twice, and a Pinned function contains some or has labels of its own. A
// function that Escapes has a fixed convention, and callers that cannot be redirected.
bool isCopyable(const Function& function) {
    return function.kind == FunctionKind::Code && !function.is(Pinned | Escapes);
}

// Makes one copy of each function that `callers` call and that `needsCopy` (by index(FunctionId)) lists, and sends the
// calls there. The copies' own calls are treated likewise.
void copyCallees(Module& module, std::vector<FunctionId> callers, const std::vector<bool>& needsCopy,
                 std::string_view suffix) {
    std::map<FunctionId, FunctionId> copies;
    while (!callers.empty()) {
        Function& caller = module[callers.back()];
        callers.pop_back();

        forEachCall(caller, [&](Instruction& call) {
            // A function that is newer than the table is itself a copy.
            const FunctionId callee = module[call.symbol].function;
            const bool isListed = index(callee) < needsCopy.size() && needsCopy[index(callee)];
            if (!isListed || !isCopyable(module[callee])) return;

            const auto [copy, isNew] = copies.try_emplace(callee);
            if (isNew) {
                copy->second = cloneFunction(module, callee, suffix);
                callers.push_back(copy->second);
            }
            call.symbol = module[copy->second].symbol;
        });
    }
}

// All the code that each thread of handlers runs, for the threads that may have copies of variables.
std::map<Thread, std::set<CodeGraph::Node>> findCodeOfCertainHandlers(const Threads& threads) {
    std::map<Thread, std::set<CodeGraph::Node>> code;
    for (const HandlerRun& handler : threads.handlerRuns())
        code[handler.thread].insert(handler.nodes.begin(), handler.nodes.end());

    // What may be an ordinary callback may be leaving a result in the variable, for a caller that reads the original.
    for (const HandlerRun& handler : threads.handlerRuns())
        if (!handler.entry.isCertain) code.erase(handler.thread);
    return code;
}

// By index(SymbolId): the Scratch that several threads use, and whose every use can be pointed at a copy.
std::vector<bool> findCopyableVariables(const Module& module, const Threads& threads,
                                        const ActiveCallCounters& counters) {
    std::vector<bool> copyable(module.symbols.size());
    for (uint32_t at = 0; at < module.symbols.size(); ++at) {
        const Symbol& variable = module.symbols[at];
        const bool isSharedScratch = variable.kind == SymbolKind::Variable && variable.is(Scratch) &&
                                     threads.of(static_cast<SymbolId>(at)) == Thread::Several;

        // Assembly names it (Exposed), or may find it by its place in the image (the other two), and would still get
        // the original.
        const bool isKnownByAddress = variable.is(Exposed | Keep) || variable.staysInPlace;
        copyable[at] = isSharedScratch && !isKnownByAddress;
    }

    // A pointer in initial data would still lead to the original.
    for (const Symbol& symbol : module.symbols)
        for (const Relocation& relocation : symbol.relocations) copyable[index(relocation.symbol)] = false;

    // These may carry state from call to call, which all threads must see.
    for (const auto& [variable, counter] : counters) copyable[index(variable)] = false;
    return copyable;
}

// A thread must use its copy everywhere or nowhere. Code that other threads run too cannot be changed, so a variable
// that such code mentions stays as it is.
std::set<SymbolId> chooseVariables(const Threads& threads, Thread thread, const std::set<CodeGraph::Node>& code,
                                   const std::vector<bool>& copyable) {
    std::set<SymbolId> chosen;
    std::set<SymbolId> inSharedCode;
    for (const CodeGraph::Node node : code) {
        std::set<SymbolId>& mentioned = threads.of(node) == thread ? chosen : inSharedCode;
        threads.graph.forEachMention(node, [&](SymbolId id) {
            if (copyable[index(id)]) mentioned.insert(id);
        });
    }

    for (const SymbolId id : inSharedCode) chosen.erase(id);
    return chosen;
}

// The copy is a global, since its users are copies of the original's owner, and not that sub itself. Automatic marks a
// sub's own scalars, so it goes too. The name has the thread's number, counted from 1.
SymbolId copyVariable(Module& module, SymbolId original, Thread thread) {
    const uint32_t number = index(thread) - index(Thread::FirstNumbered) + 1;
    const std::string suffix = "__interrupt" + std::to_string(number);

    Symbol copy = module[original];
    copy.name += suffix;
    copy.assemblyName += suffix;
    copy.owner = FunctionId::None;
    copy.traits &= ~Automatic;
    return module.add(std::move(copy));
}

// An access is changed in place. An Address is interned under its symbol, so it has to be replaced by a new value.
void useCopies(const Module& module, Function& function, const std::map<SymbolId, SymbolId>& copies) {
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

}  // namespace

// A program may also call its own handler, as in `sys.set_irq(&tick);  tick()`. That call must not run the guard, which
// would undo what the sub leaves in shared storage. So it is sent to a copy that gets no guard.
bool redirectCallsOfHandlers(Module& module, const Handlers& handlers) {
    // By the handler's symbol: its copy, or None until the first call makes it. The entries of an `%output library`
    // need none, because ordinary calls are what their guard is made for. A Pinned handler cannot be copied, and its
    // calls run the guard.
    std::map<SymbolId, FunctionId> copies;
    for (const HandlerEntry& handler : handlers.entries) {
        const Function& function = module[handler.function];
        if (!function.is(Pinned) && !handler.isLibraryEntry) copies.emplace(function.symbol, FunctionId::None);
    }

    // The copies are appended to the module, so this loop comes to their calls too.
    bool changed = false;
    for (size_t number = 0; number < module.functions.size(); ++number)
        forEachCall(module.functions[number], [&](Instruction& call) {
            const auto found = copies.find(call.symbol);
            if (found == copies.end()) return;

            FunctionId& copy = found->second;
            if (copy == FunctionId::None) {
                copy = cloneFunction(module, module[call.symbol].function, "called");

                // Its calls are lowered for the fixed convention of a function that Escapes, so it must keep that.
                // OnlyCalled says that it cannot be installed as a handler.
                module[copy].traits |= Escapes | OnlyCalled;
            }
            call.symbol = module[copy].symbol;
            changed = true;
        });
    return changed;
}

bool copySharedFunctions(Module& module, const Policy& policy, const Threads& threads) {
    // The program's own assembly may call one sub for a result in working storage, and then another to read it. Each
    // has a guard of its own, so the result lasts only in a copy.
    const bool needsCopies = std::ranges::any_of(threads.handlerRuns(), [](const HandlerRun& handler) {
        return handler.entry.followsAssembly && handler.entry.bypassesLibrary;
    });
    const bool savesBytes =
        module.settings.optimization == Optimization::Size || !module.settings.allowance.isGenerous();

    // `threads` does not know the copies, so it is asked everything before the first is made.
    const size_t originalCount = module.functions.size();
    std::vector<bool> suitsHandler(originalCount);
    std::vector<bool> runsInMain(originalCount);
    std::map<Thread, std::vector<FunctionId>> functionsByThread;
    std::vector<FunctionId> callbackCode;
    for (const FunctionId id : module.functionIds()) {
        const bool isTooLarge = savesBytes && !needsCopies && policy.sizeOf(module[id]) > kLargestCopyForSize;
        suitsHandler[index(id)] = threads.of(id) == Thread::Several && !isTooLarge;
        runsInMain[index(id)] = threads.runsInMain(id);
        functionsByThread[threads.of(id)].push_back(id);

        // The functions whose calls are redirected for the callbacks. One that the main program runs too is left to it,
        // and the callbacks get a copy when a call of theirs reaches it. But one that Escapes cannot be copied, so its
        // own calls are redirected instead, for the main program as well.
        if (threads.runsInCallback(id) && (!threads.runsInMain(id) || module[id].is(Escapes)))
            callbackCode.push_back(id);
    }

    // Copying starts from the functions that only the thread runs, since only their calls can be changed for it alone.
    // Taking them out of the map serves a thread once, however many handlers it has. The entries of an `%output
    // library` get no copies: they rarely interrupt each other, and their guard saves everything when they do.
    size_t threadsWithCopies = 0;
    for (const HandlerRun& handler : threads.handlerRuns()) {
        if (threadsWithCopies == kMostThreadsWithCopies) break;
        auto own = functionsByThread.extract(handler.thread);
        if (own.empty() || handler.entry.isLibraryEntry) continue;

        copyCallees(module, std::move(own.mapped()), suitsHandler, "interrupt");
        ++threadsWithCopies;
    }

    // A callback may run while the main program is inside any function that calls assembly or the system. Callbacks do
    // not interrupt each other, so one set of copies serves them all.
    copyCallees(module, std::move(callbackCode), runsInMain, "callback");
    return module.functions.size() != originalCount;
}

bool copyScratchVariables(Module& module, const Threads& threads, const ActiveCallCounters& counters) {
    const std::map<Thread, std::set<CodeGraph::Node>> codeByThread = findCodeOfCertainHandlers(threads);
    const std::vector<bool> copyable = findCopyableVariables(module, threads, counters);

    // All are chosen before any is made, since neither `threads` nor `copyable` knows the copies.
    std::map<Thread, std::set<SymbolId>> chosen;
    for (const auto& [thread, code] : codeByThread) chosen[thread] = chooseVariables(threads, thread, code, copyable);

    bool changed = false;
    for (const auto& [thread, variables] : chosen) {
        if (variables.empty()) continue;
        std::map<SymbolId, SymbolId> copies;
        for (const SymbolId id : variables) copies.emplace(id, copyVariable(module, id, thread));

        // No assembly needs changing: what it names is Exposed, and was not chosen. Nor is shared code changed here,
        // since it mentions none of the chosen variables.
        for (const CodeGraph::Node node : codeByThread.at(thread)) {
            const FunctionId id = threads.graph.functionOf(node);
            if (id != FunctionId::None) useCopies(module, module[id], copies);
        }
        changed = true;
    }
    return changed;
}

}  // namespace poly8::opt
