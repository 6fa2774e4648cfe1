// Finds the interrupt handlers in two steps: it guesses where interrupts start (the vectors), and follows control from
// each of those through assembly (the dispatchers) to the first compiled function (a handler). A piece is one %asm
// statement, or the body of an asmsub.
//
// A handler that is missed corrupts the main program:
//
//     cbm.CINV = &raster                  ; if `raster` calls conv.str_ub(), which uses the same buffer as str_uw(),
//     txt.print(conv.str_uw(score))       ; this may print the handler's digits
//
// A false one costs time, and would break a callback if its results were restored away. So the search errs towards too
// many handlers, and marks those that it is not certain of, whose guards then leave possible results alone.
//
// The search is a heuristic all the same. An address that gets into a vector by a way that CodeAddresses cannot follow
// (the stack, or assembly that copies it) is missed if the machine's description does not list that vector, unless the
// handler has an `rti` or the program masks interrupts.
//
// Terms. A *guard* is the code that saves shared storage on entry to a handler and restores it on exit. An address is
// *lost* if it goes where CodeAddresses cannot follow it, and an *unknown* target is any of the lost ones. An asmsub is
// a sub written in assembly. An extsub is a routine at a stated address, usually in the system's ROM. "The library" is
// the compiler's own, while `isLibraryEntry` is about a program that is built with `%output library`.
//
// A piece's `flow` is the assembler's summary of it. In that, `isProgramsOwn` means that the user wrote it,
// `codeLabels` are the labels that it defines in front of instructions, and `takenLabels` those whose addresses it uses
// as data. `graph.flow` is another thing: the points-to analysis.
//
// HandlerEvidence answers four questions about the code at a target:
// - endsInterrupt: it has an `rti` or `rte`.
// - endsLikeHandler: that, or it leaves by a jump, as in `goto cbm.IRQDFRT`, and the main program has no indirect call
//   that is known to reach it.
// - looksLikeHandler: it has an `rti`, or ends like a handler and there is a sign that the program installs it with
//   interrupts masked. This decides whether to follow an address that is not seen to reach any vector.
// - isCertain: it has an `rti`, or its own address is handled with interrupts masked. This decides whether a target
//   that is followed may still be a mere callback. It is one source of Origin::isCertain, and a known vector is
//   another.
#include "backends/opt/interrupts/analysis/handlers.hpp"

#include <algorithm>
#include <utility>

#include "backends/opt/interrupts/analysis/handler_evidence.hpp"
#include "stdlib/names.hpp"

namespace poly8::opt {
namespace {

std::vector<SymbolId> jumpTableEntries(const Module& module) {
    std::vector<SymbolId> entries;
    for (const Unit& unit : module.units)
        for (const Item& item : unit.items)
            if (item.kind == Item::Kind::Jump) entries.push_back(item.symbol);
    return entries;
}

// Whether a ROM's hardware vectors point to it. No code calls such a sub, so lowering gives it the trait Keep. Only the
// start of the name is compared, because the 68000 has irq1 to irq7.
bool isInRomVector(const Symbol& symbol) {
    if (!symbol.is(Keep)) return false;
    return symbol.name.starts_with(library::kNmiHandler) || symbol.name.starts_with(library::kIrqHandler);
}

// Whether the program has its address (Escapes), and so could install it. OnlyCalled says that the address is only in
// the tables of `on ... call` and the like, which are hidden from the program.
bool hasVisibleAddress(const Function& function) { return function.is(Escapes) && !function.is(OnlyCalled); }

// What is known of the interrupt that is being followed. HandlerEntry explains the fields, and merges those of all the
// interrupts that reach it.
struct Origin {
    VectorId vector = 0;
    bool isCertain = false;
    bool bypassesLibrary = true;  // until it passes a piece of the library's
    bool followsAssembly = false;
    bool isLibraryEntry = false;

    auto operator<=>(const Origin&) const = default;
};

// An interrupt has come as far as `target`.
struct Arrival {
    Target target;
    Origin origin;

    auto operator<=>(const Arrival&) const = default;
};

class HandlerSearch {
public:
    HandlerSearch(const CodeGraph& graph, std::set<Target> explained)
        : graph(graph), module(graph.module), addresses(graph.addresses), evidence(graph) {
        found.reachedTargets = std::move(explained);
    }

    // The surer evidence comes first, and the weaker is used only for targets that nothing has reached yet. Otherwise
    // it would give a handler a second vector, and the handler would seem able to interrupt itself.
    Handlers run() {
        startAtRomVectors();
        startAtNumbersInVectors();
        startAtStoredAddresses();
        startAtAssemblyLabels();
        startAtLostAddressesThatLookLikeHandlers();
        startAtInterruptReturns();
        startAtLostAddressesInKnownVectors();
        continueUnknownJumps();
        startAtLostAddressesForOwnDispatchers();
        startAtJumpTables();

        for (const auto& [function, handler] : handlers) found.entries.push_back(handler);
        findCallbacks();
        return std::move(found);
    }

private:
    // ---- Where interrupts start

    void startAtRomVectors() {
        for (const FunctionId id : module.functionIds()) {
            const SymbolId symbol = module[id].symbol;
            if (isInRomVector(module[symbol])) follow({symbol}, {.vector = newVector(), .isCertain = true});
        }
    }

    //     cbm.CINV = $4000        ; where one of the program's blocks has the address $4000
    void startAtNumbersInVectors() {
        for (const FunctionId id : module.functionIds())
            forEachFixedStore(module, module[id], [&](int64_t address, ValueId stored) {
                if (!isKnownVector(address) || !module[id].isConstant(stored)) return;
                if (const auto target = graph.targetAtAddress(module[id][stored].immediate))
                    follow(*target, {.vector = vectorAt(address), .isCertain = true});
            });
    }

    //     cbm.CINV = &raster      ; a vector that the machine's description lists
    //     pokew($0326, &output)   ; some other address: an unlisted vector, or a hook that the system simply calls
    //     install(&output)        ; an extsub, which may do either with it
    void startAtStoredAddresses() {
        for (const auto& [address, symbols] : addresses.storedAtFixedAddresses())
            for (const SymbolId symbol : symbols) {
                // A value of unknown origin. The lost addresses that it stands for are weighed by the later steps.
                if (symbol == SymbolId::None) continue;
                const Target target = graph.targetAt(symbol);

                // Outside the known vectors it takes two signs. One is that it ends like a handler. The other is that
                // it has an `rti`, or is installed with interrupts masked. The evidence ignores the library's masking,
                // so for a library routine the store itself stands in for that sign. This is no contradiction of
                // mayBeInstalledUnseen(), where no store to a fixed address has been seen.
                const auto hasBothSigns = [&] {
                    return (isInLibrary(symbol) || evidence.isCertain(target)) && evidence.endsLikeHandler(target);
                };
                const bool isCertain = isKnownVector(address) || hasBothSigns();

                // If the main program calls it through a pointer, the fixed address is probably that pointer.
                if (isCertain || !evidence.mainCallsIndirectly(target))
                    follow(target, {.vector = vectorAt(address), .isCertain = isCertain});
            }
    }

    //     lda #<raster  /  sta $0314      ; where `raster` is a label in assembly, which CodeAddresses does not follow
    void startAtAssemblyLabels() {
        for (const auto& [piece, owner] : addresses.pieces()) {
            const AssemblyFlow& installer = module[piece].flow;
            if (!installer.isProgramsOwn) continue;
            for (const std::string& label : installer.takenLabels)
                for (const Target& target : graph.targetsAtLabel(label, piece)) startIfLikeHandler(target);
        }
    }

    //     lda #<p8s_raster  /  sta $0314  ; a sub's address goes to assembly, or through a pointer of unknown origin
    void startAtLostAddressesThatLookLikeHandlers() {
        for (const SymbolId symbol : addresses.lost())
            if (mayBeInstalledUnseen(symbol)) startIfLikeHandler(graph.targetAt(symbol));
    }

    void startIfLikeHandler(const Target& target) {
        if (isReached(target) || !evidence.looksLikeHandler(target)) return;
        follow(target, {.vector = newVector(), .isCertain = evidence.isCertain(target)});
    }

    // An `rti` shows a handler even if its address is never taken: the vector may be set to a number, or by a loader.
    void startAtInterruptReturns() {
        for (const auto& [piece, owner] : addresses.pieces()) {
            const AssemblyFlow& summary = module[piece].flow;
            if (!summary.isProgramsOwn || !summary.endsInterrupt || found.dispatchers.contains(piece)) continue;

            // If the main program runs the piece and it has no other way in, its `rti` serves as an indirect jump.
            if (evidence.mainReaches(graph.nodeOf(piece)) && summary.codeLabels.empty()) continue;

            // A sub that nothing calls is the handler as a whole. In one that is called, only the piece can be.
            const bool isWholeSub = owner != FunctionId::None && !evidence.mainReaches(CodeGraph::nodeOf(owner));
            const Target start = isWholeSub ? Target{module[owner].symbol} : Target{.piece = piece};
            follow(start, {.vector = newVector(), .isCertain = true});
        }
    }

    //     pushw(&raster)  cbm.NMINV = popw()      ; or assembly stores its argument there
    // A known vector gets a value of unknown origin. That may be any lost address which has no explanation yet and ends
    // like a handler, even if interrupts are never masked: an NMI cannot be.
    void startAtLostAddressesInKnownVectors() {
        const auto getsUnknownValue = [&](const auto& stored) {
            const auto& [address, symbols] = stored;
            return isKnownVector(address) && std::ranges::find(symbols, SymbolId::None) != symbols.end();
        };
        if (std::ranges::none_of(addresses.storedAtFixedAddresses(), getsUnknownValue)) return;

        for (const SymbolId symbol : addresses.lost()) {
            const Target target = graph.targetAt(symbol);
            if (!mayBeInstalledUnseen(symbol) || isReached(target) || !evidence.endsLikeHandler(target)) continue;

            // If the main program calls an unknown address, the lost one may be meant for that call.
            follow(target, {.vector = newVector(), .isCertain = !evidence.mainCallsUnknown()});
        }
    }

    // Some dispatchers have jumped to an address of unknown origin. That may be any of the program's subs whose address
    // is lost and still has no other explanation. A label between subs is left out, since it may as well name data.
    // If it is a handler, the steps that ask how its code ends find it, or startAtLostAddressesForOwnDispatchers().
    void continueUnknownJumps() {
        // They are all chosen first, because following one interrupt to them marks them as reached.
        std::vector<Target> unexplained;
        for (const SymbolId symbol : addresses.lost()) {
            if (functionAt(module, symbol) == FunctionId::None || isInLibrary(symbol)) continue;
            const Target target = graph.targetAt(symbol);
            if (!evidence.mainCallsIndirectly(target) && !isReached(target)) unexplained.push_back(target);
        }

        // The list is taken once. An interrupt that meets a second unknown jump behind these targets has been followed
        // to all of them already. The unknown jumps that only the later steps come to are not continued, since those
        // steps start from guesses themselves.
        for (Origin origin : std::exchange(originsOfUnknownJumps, {})) {
            origin.isCertain = false;
            for (const Target& target : unexplained) follow(target, origin);
        }
    }

    // A sub that returns normally can be a handler only behind a dispatcher. The program's own dispatchers may reach
    // one in ways that the graph does not show, such as by patching a `jsr`. So if there are any, each lost address
    // that the main program has no use for is a possible handler. If the main program calls an unknown address, it has
    // a use for every lost one, and following them would give a guard to each sub in its tables.
    void startAtLostAddressesForOwnDispatchers() {
        const auto isProgramsOwn = [&](AssemblyId piece) { return module[piece].flow.isProgramsOwn; };
        if (std::ranges::none_of(found.dispatchers, isProgramsOwn) || evidence.mainCallsUnknown()) return;

        for (const SymbolId symbol : addresses.lost()) {
            const Target target = graph.targetAt(symbol);
            if (mayBeInstalledUnseen(symbol) && !isReached(target) && !evidence.mainCallsIndirectly(target))
                follow(target, {.vector = newVector(), .isCertain = false});
        }
    }

    // Other programs call a %jmptable by its address. In an ordinary program its subs are callbacks. In a library, the
    // host may call one entry from an interrupt while another runs, as it does with a music player's `play` and
    // `select_song`. An entry that leads to no sub, but to a label between subs, cannot be listed as a callback, and is
    // followed like a library's. A sole entry has no other to interrupt, so it is not followed in either case.
    void startAtJumpTables() {
        const std::vector<SymbolId> entries = jumpTableEntries(module);
        const bool isLibrary = module.settings.outputType == OutputType::Library;
        for (const SymbolId symbol : entries) {
            const FunctionId function = functionAt(module, symbol);
            if (!isLibrary && function != FunctionId::None)
                callbacksInJumpTables.insert(function);
            else if (entries.size() > 1)
                follow(graph.targetAt(symbol), {.vector = newVector(), .isLibraryEntry = true});
        }
    }

    VectorId newVector() { return --lastVector; }

    // `address` is that of one byte, and the bytes of one vector should give the same id. They do if the vector is
    // aligned. One at an odd address gets two, and its handler then seems able to interrupt itself, which costs a
    // larger guard. Nothing is known of where an extsub stores its arguments, so each of those gets a vector of its
    // own.
    VectorId vectorAt(int64_t address) {
        return address == CodeAddresses::kGivenToExtsub ? newVector() : address / module.machine.pointerSize;
    }

    bool isKnownVector(int64_t address) const {
        return address != CodeAddresses::kGivenToExtsub && contains(module.machine.interruptVectors, address);
    }

    bool isInLibrary(SymbolId symbol) const {
        const FunctionId function = functionAt(module, symbol);
        return function != FunctionId::None && module[function].is(FromLibrary);
    }

    // The library hands addresses of its own routines to its assembly for many purposes. Only an `rti` makes such a
    // routine a candidate.
    bool mayBeInstalledUnseen(SymbolId lost) const {
        return !isInLibrary(lost) || evidence.endsInterrupt(graph.targetAt(lost));
    }

    bool isReached(const Target& target) const { return found.reachedTargets.contains(target); }

    // ---- Following one interrupt to compiled code

    void follow(const Target& start, const Origin& origin) {
        worklist.push_back({start, origin});
        while (!worklist.empty()) {
            const Arrival arrival = worklist.back();
            worklist.pop_back();

            // A target is visited again for each origin, since a handler must learn of every vector that leads to it.
            if (visited.insert(arrival).second) visit(arrival.target, arrival.origin);
        }
    }

    void visit(const Target& target, const Origin& origin) {
        found.reachedTargets.insert(target);
        if (target.isUnknown()) return originsOfUnknownJumps.push_back(origin);
        if (target.piece) return visitDispatcher(target, origin);

        const FunctionId id = functionAt(module, target.symbol);
        if (id == FunctionId::None) return;
        found.functionsByVector[origin.vector].insert(id);

        // An asmsub is a dispatcher, and an extsub is outside the program. Only compiled code is a handler.
        for (const AssemblyId piece : module[id].assembly) worklist.push_back({{.piece = piece}, origin});
        if (module[id].kind != FunctionKind::Code) return;

        if (module[target.symbol].kind == SymbolKind::Label)
            handlers[id].labels.insert(target.symbol);
        else
            handlers[id].isAtStart = true;
        visitHandler(id, origin);
    }

    void visitDispatcher(const Target& target, Origin origin) {
        const AssemblyId piece = *target.piece;
        const AssemblyFlow& summary = module[piece].flow;

        // A piece that has only data is a table whose address was taken.
        if (!summary.hasCode) return;
        found.dispatchers.insert(piece);
        origin.followsAssembly = true;

        // The interrupt may run off the end of an %asm statement, into the rest of its sub. `fallsThrough` says that
        // some path through the piece does, and `fallsIntoCode` that one from this very target does. They differ here:
        //
        //     %asm {{  jmp +  /  raster: inc $d020  /  rti  /  + }}      ; entered at `raster`, it does not
        const FunctionId owner = addresses.pieces().at(piece);
        const bool isInCompiledSub = owner != FunctionId::None && module[owner].kind == FunctionKind::Code;
        if (target.fallsIntoCode && summary.fallsThrough && isInCompiledSub) {
            handlers[owner].pieces.insert(piece);
            visitHandler(owner, origin);
        }

        // The library's dispatchers save the zero page scratch bytes and clear decimal mode, so the guards behind them
        // need not. This is not checked: any piece of the library's that leads on to a handler is trusted to do so.
        if (!summary.isProgramsOwn) origin.bypassesLibrary = false;

        // Any indirect jump in the program's own assembly counts as unknown. If the main program makes unknown calls
        // too, the lost addresses are taken to be for those, or every sub in its tables would become a handler.
        const bool ignoresUnknown = summary.isProgramsOwn && evidence.mainCallsUnknown();
        for (const Target& next : graph.targetsOf(piece))
            if (!next.isUnknown() || !ignoresUnknown) worklist.push_back({next, origin});
    }

    // The caller has already noted where in the function the interrupt arrives.
    void visitHandler(FunctionId id, const Origin& origin) {
        HandlerEntry& handler = handlers[id];
        handler.function = id;

        // Jump tables are followed last, so a function that a real interrupt reaches too is an ordinary handler.
        if (handler.vectors.empty()) handler.isLibraryEntry = origin.isLibraryEntry;
        handler.vectors.insert(origin.vector);
        handler.isCertain |= origin.isCertain;
        handler.followsAssembly |= origin.followsAssembly;
        handler.bypassesLibrary |= origin.bypassesLibrary;

        // Calls are not followed, since they run inside this handler's guard. But the guard ends where control leaves
        // the function, so what it jumps to needs a guard of its own.
        for (const BlockId block : handler.reachableBlocks(module))
            for (const ValueId value : module[id][block].code) {
                const Instruction& instruction = module[id][value];

                // An %asm statement, or a call of an inline asmsub, puts ("pastes") assembly into the function. If that
                // returns or jumps away, it is such an exit too, and what it leads to is found as for any dispatcher.
                for (const AssemblyId piece : graph.exitsPastedBy(instruction))
                    worklist.push_back({{.piece = piece}, origin});
                if (instruction.op != Op::Goto) continue;

                // An unknown target here is usually the vector's previous contents, to which the handler chains.
                for (const Target& next : graph.targetsOf(id, instruction)) {
                    if (restartsMainLoop(next))
                        found.reachedTargets.insert(next);
                    else if (!next.isUnknown())
                        worklist.push_back({next, origin});
                }
            }
    }

    //     sub on_restore_key() { ...  goto main.start.prompt }
    // Whether the target is a label in a sub, and only endless loops follow it. The interrupted code then
    // never goes on, so it needs no protection, and what runs from there is the main program again.
    bool restartsMainLoop(const Target& target) const {
        if (target.isUnknown() || target.piece || module[target.symbol].kind != SymbolKind::Label) return false;
        const FunctionId id = functionAt(module, target.symbol);
        if (id == FunctionId::None || module[id].kind != FunctionKind::Code) return false;

        const Function& function = module[id];
        const auto leaves = [&](BlockId block) {
            const auto pastesExit = [&](ValueId value) { return graph.pastesExit(function[value]); };
            return function[block].successors.empty() || std::ranges::any_of(function[block].code, pastesExit);
        };
        const HandlerEntry atLabel{.function = id, .labels = {target.symbol}};
        return std::ranges::none_of(atLabel.reachableBlocks(module), leaves);
    }

    // ---- What is left

    // A callback is a function that code outside the IR can call, and that no interrupt was followed to.
    void findCallbacks() {
        std::vector<bool> isNamedByAssembly(module.functions.size());
        for (const auto& [piece, owner] : addresses.pieces())
            for (const SymbolId symbol : module[piece].references) {
                const FunctionId id = functionAt(module, symbol);
                if (id != FunctionId::None) isNamedByAssembly[index(id)] = true;
            }

        for (const FunctionId id : module.functionIds()) {
            const Function& function = module[id];

            // Taking an address is not enough. It may go only to indirect calls, which the call graph does show. A sub
            // that is kept although no code names it (Keep) is there for something outside to call, such as the
            // start-up code. Keep is not enough either: lowering gives it to every sub under `%option force_output`,
            // and marks those OnlyCalled unless the program takes their addresses too.
            const bool isKnownOutside =
                isNamedByAssembly[index(id)] || graph.flow.escapes(function.symbol) || module[function.symbol].is(Keep);
            const bool isCallable =
                (hasVisibleAddress(function) && isKnownOutside) || callbacksInJumpTables.contains(id);
            if (isCallable && !isReached({function.symbol})) found.callbacks.push_back(id);
        }
    }

    const CodeGraph& graph;
    const Module& module;
    const CodeAddresses& addresses;
    const HandlerEvidence evidence;

    std::vector<Arrival> worklist;
    std::set<Arrival> visited;
    std::vector<Origin> originsOfUnknownJumps;  // they wait until the surer evidence is used up
    VectorId lastVector = 0;

    std::map<FunctionId, HandlerEntry> handlers;
    std::set<FunctionId> callbacksInJumpTables;
    Handlers found;
};

}  // namespace

std::vector<BlockId> HandlerEntry::reachableBlocks(const Module& module) const {
    const Function& code = module[function];
    if (isAtStart) return code.blockIds();

    std::vector<BlockId> reached;
    std::vector<bool> isReached(code.blocks.size());
    const auto reach = [&](BlockId block) {
        if (!isReached[index(block)]) reached.push_back(block);
        isReached[index(block)] = true;
    };

    const auto isEnteredPiece = [&](ValueId value) {
        return code[value].op == Op::Asm && pieces.contains(static_cast<AssemblyId>(code[value].immediate));
    };
    for (const BlockId block : code.blockIds())
        if (labels.contains(code[block].label) || std::ranges::any_of(code[block].code, isEnteredPiece)) reach(block);

    // The list is its own worklist, so it grows during this loop.
    for (size_t at = 0; at < reached.size(); ++at)
        for (const BlockId next : code[reached[at]].successors) reach(next);
    return reached;
}

// It looks for the ways by which an interrupt can get to compiled code: an address that the program has, a label or
// assembly in one of its own subs (which makes the sub Pinned), a jump table, or a sub in a block with an address,
// which `cbm.CINV = $4000` installs by number.
//
// ROM vectors have no test of their own. A sub that stands directly in one must end by an `rti`, which makes it Pinned.
bool mayHaveHandlers(const Module& module) {
    if (module.machine.cpu == Cpu::Vm) return false;

    const auto mayBeEntered = [](const Function& function) {
        if (function.removed) return false;
        return hasVisibleAddress(function) || (function.is(Pinned) && !function.is(FromLibrary));
    };
    const auto isSub = [&](const Item& item) { return functionAt(module, item.symbol) != FunctionId::None; };
    const auto placesSub = [&](const Unit& unit) { return unit.address && std::ranges::any_of(unit.items, isSub); };
    return std::ranges::any_of(module.functions, mayBeEntered) || std::ranges::any_of(module.units, placesSub) ||
           !jumpTableEntries(module).empty();
}

Handlers findHandlers(const CodeGraph& graph, std::set<Target> explained) {
    return HandlerSearch(graph, std::move(explained)).run();
}

}  // namespace poly8::opt
