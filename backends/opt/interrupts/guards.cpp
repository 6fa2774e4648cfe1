// Works out what each interrupt handler's guard must save on entry and restore on exit. For instance, the operands of
// the float library are static, so without a guard this handler spoils a product that the main program is computing:
//
//     sub tick() { x += speed * 0.5 }
//
// Four kinds of storage are at stake:
// - the virtual registers that the handler's GuardPlan lists;
// - Prog8's zero page scratch bytes (P8ZP_SCRATCH_B1 and so on), which assembly uses;
// - the variables with the trait Scratch, which are working storage, that the handler's code still mentions;
// - the temporaries of functions with the trait Overlaps, which interrupted code may be in too. Only the code generator
//   knows those, and adds them from Guard::functions.
//
// Each handler gets its own guard, but the entries of an `%output library` share one. It counts how many entries are
// active, and saves only when one has interrupted another.
//
// Terms. The virtual registers are cx16.r0 to r15, words of RAM at fixed addresses. A *dispatcher* is assembly that an
// interrupt runs on its way to the handler. A *thread* is the main program, the handlers behind one vector, or a
// callback, and Thread::Several marks what more than one of them uses. A handler that is not `isCertain` may be an
// ordinary callback.
//
// A HandlerRun is a handler's `entry` with the `nodes` (functions and pieces of assembly) that it may run. It
// mayRestart() if it can interrupt itself. `bypassesLibrary` says that some interrupt reaches it without passing the
// library's dispatchers. Code *mentions* a variable if it accesses it by name or takes its address. Storage that the
// handler reaches only through a pointer from elsewhere is not mentioned, and is not saved.
//
// Guard::add() sorts bytes into those that are always saved and those that are saved only if the guard is active
// already. What other threads use too (`isShared`) is of the first kind. What only this handler uses can be spoilt only
// by a second run of the handler. `levels` is how many copies of the saved bytes there is room for.
#include "backends/opt/interrupts/guards.hpp"

#include <algorithm>
#include <deque>
#include <set>
#include <utility>

#include "backends/opt/interrupts/guard_calls.hpp"
#include "backends/opt/interrupts/guard_start.hpp"
#include "machine/reserved_memory.hpp"

namespace poly8::opt {
namespace {

// A handler that unmasks interrupts can interrupt itself any number of times, and so can a library's entries. Each
// level takes room for another copy of the saved bytes, so the guard provides this many beyond the first. A program
// must not nest deeper, and docs/interrupts.md says so.
constexpr uint32_t kMostRestarts = 2;

// Beyond zero page, the ROM's float routines write their text at the bottom of the stack page, and the X16's have a few
// variables among the KERNAL's. The seed of `rnd` follows those, and is shared on purpose.
constexpr Guard::Bytes kRomFloatText{.offset = 0x0100, .size = 16};
constexpr Guard::Bytes kX16FloatVariables{.offset = 0x03ca, .size = 4};

std::vector<Guard::Bytes> zeroPageScratchBytes(const ZeroPage& page) {
    return {{.offset = page.scratchB1, .size = 1},
            {.offset = page.scratchReg, .size = 1},
            {.offset = page.scratchW1, .size = 2},
            {.offset = page.scratchW2, .size = 2},
            {.offset = page.scratchPtr, .size = 2}};
}

// Builds one guard. Call addHandler() for each handler that it serves, then finish(), and insert() if that says so.
class GuardBuilder {
public:
    GuardBuilder(Module& module, const Threads& threads, const ActiveCallCounters& counters)
        : module(module), threads(threads), graph(threads.graph), counters(counters) {}

    void addHandler(const HandlerRun& handler, const GuardPlan& plan) {
        const HandlerEntry& entry = handler.entry;
        handlers.push_back(&handler);
        results.insert(plan.results.begin(), plan.results.end());

        // Guard::add() reads the first two, so they are set before any bytes are added.
        guard.mayRestart |= handler.mayRestart();
        guard.interruptsOnlyItself = entry.isLibraryEntry;
        guard.levels = std::max(guard.levels, mostActivations(handler));

        // The standard library's dispatchers clear decimal mode themselves. A mere callback keeps the mode of its
        // caller.
        guard.clearsDecimalMode |= entry.bypassesLibrary && entry.isCertain && mayInterruptDecimalMode();

        // The plan has a bit for each byte of cx16.r0 to r15.
        for (uint32_t byte = 0; byte < kVirtualRegisterBytes; ++byte)
            if ((plan.savedRegisters >> byte & 1) != 0)
                addFixedBytes({.offset = module.machine.virtualRegisters + byte, .size = 1});

        for (const CodeGraph::Node node : handler.nodes) {
            if (graph.functionOf(node) != FunctionId::None) functions.insert(graph.functionOf(node));
            graph.forEachMention(node, [&](SymbolId symbol) { mentioned.insert(symbol); });

            // The library's dispatchers save the scratch bytes, so only a handler that bypasses them has to.
            // The host of an `%output library` may have no such dispatcher.
            const auto piece = graph.pieceOf(node);
            savesZeroPageScratch |=
                (entry.bypassesLibrary || entry.isLibraryEntry) && piece && module[*piece].flow.usesScratchBytes;
        }
    }

    // Returns whether there is anything to guard.
    bool finish() {
        if (savesZeroPageScratch)
            for (const Guard::Bytes& bytes : zeroPageScratchBytes(module.machine.zeroPage)) addFixedBytes(bytes);
        if (guard.interruptsOnlyItself && module.settings.romFloats) addRomFloatBytes();
        addScratchVariables();
        guard.functions.assign(functions.begin(), functions.end());

        // With no bytes listed, the code generator may still have temporaries to add: those of shared functions, and
        // all of them if the handler can interrupt itself.
        const auto sharesTemporaries = [&](FunctionId id) {
            return module[id].kind == FunctionKind::Code && module[id].is(Overlaps);
        };
        const bool mayGetTemporaries = guard.mayRestart || std::ranges::any_of(functions, sharesTemporaries);
        if (guard.saved.empty() && !mayGetTemporaries && !guard.clearsDecimalMode) return false;

        // The save point is the instruction before which the saving starts, so that a handler which often returns at
        // once, as in `if not_my_interrupt return`, does not pay for it then.
        if (mayStartLate()) savePoint = findLatestSavePoint(graph, *handlers[0], guard);
        return true;
    }

    void insert() {
        for (const HandlerRun* handler : handlers) addGuardCalls(module, graph, guard, handler->entry, savePoint);

        // `savers` are the routines that do the saving, whose bodies the code generator writes. They are made by their
        // first calls, so a guard that nothing calls has none to write.
        if (!guard.savers.empty()) module.guards.push_back(std::move(guard));
    }

private:
    // How many runs of the handler's function can be active at once. Each needs its own copy of the saved bytes.
    uint32_t mostActivations(const HandlerRun& handler) const {
        const HandlerEntry& entry = handler.entry;

        // Each vector can interrupt the others, but not itself.
        auto activations = static_cast<uint32_t>(entry.vectors.size());

        // Other code can run into the guard too: by a call that could not be sent to a copy, or, if the interrupt
        // enters in the middle of a sub, from that sub's start.
        if (threads.of(entry.function) == Thread::Several || !entry.isAtStart) ++activations;

        if (entry.isLibraryEntry || handler.unmasksInterrupts) activations += kMostRestarts;
        return activations;
    }

    // The original 6502 leaves decimal mode on when it takes an interrupt, and the 65C02 clears it. Only assembly ever
    // runs in that mode.
    bool mayInterruptDecimalMode() const {
        if (module.machine.cpu != Cpu::Mos6502 || !module.machine.hasDecimalMode) return false;
        for (const auto& [piece, owner] : graph.addresses.pieces())
            if (module[piece].flow.setsDecimalMode) return true;
        return false;
    }

    // Adjacent bytes are merged into one range, which the guard can copy as a whole. Bytes at fixed addresses are all
    // added before any variable, so the last range has a fixed address too.
    void addFixedBytes(const Guard::Bytes& bytes) {
        Guard::Bytes* last = guard.saved.empty() ? nullptr : &guard.saved.back();
        if (last != nullptr && last->offset + last->size == bytes.offset)
            last->size += bytes.size;
        else
            guard.add(bytes, /*isShared=*/true);
    }

    // Each run of the ROM's bytes in zero page becomes one range.
    void addRomFloatBytes() {
        const ZeroPage& page = module.machine.zeroPage;
        for (uint32_t first = 0, end = 0; first <= UINT8_MAX; first = end + 1) {
            for (end = first; page.isForRomFloats(end);) ++end;
            if (end != first) addFixedBytes({.offset = first, .size = end - first});
        }

        addFixedBytes(kRomFloatText);
        if (module.machine.romFloats == RomFloats::X16) addFixedBytes(kX16FloatVariables);
    }

    void addScratchVariables() {
        for (const SymbolId id : mentioned) {
            const Symbol& variable = module[id];

            // A ReadOnly variable is never written. `results` are the variables in which a handler that may be a mere
            // callback could be leaving something for its caller, and a restore would take that away.
            const bool isOverwritten =
                variable.kind == SymbolKind::Variable && variable.is(Scratch) && !variable.is(ReadOnly);
            if (!isOverwritten || results.contains(id)) continue;

            // A variable with a counter is saved only if the interrupt finds a call of its sub active.
            Guard::Bytes bytes{.symbol = id, .size = variable.size};
            if (const auto counter = counters.find(id); counter != counters.end()) bytes.onlyIf = counter->second;
            guard.add(bytes, /*isShared=*/threads.of(id) == Thread::Several);
        }
    }

    // Whether the saving may wait until the handler first needs it.
    bool mayStartLate() const {
        // With one level, there is one handler and no second run of it, so its own temporaries need no saving. Decimal
        // mode must be off before any arithmetic.
        if (guard.levels != 1 || guard.clearsDecimalMode) return false;

        // All its control flow must show in the IR, so that each exit after the save point gets its restore. A Pinned
        // function contains assembly or is entered at a label, and an inline asmsub may paste a return or a jump into
        // any.
        const Function& function = module[handlers[0]->entry.function];
        if (function.is(Pinned)) return false;
        return !anyInstruction(function, [&](const Instruction& instruction) { return graph.pastesExit(instruction); });
    }

    Module& module;
    const Threads& threads;
    const CodeGraph& graph;
    const ActiveCallCounters& counters;

    // What the handlers have brought together.
    std::vector<const HandlerRun*> handlers;
    std::set<FunctionId> functions;
    std::set<SymbolId> mentioned;
    std::set<SymbolId> results;
    bool savesZeroPageScratch = false;

    Guard guard;
    ValueId savePoint = ValueId::None;  // None to save wherever the interrupt enters
};

}  // namespace

void addGuards(Module& module, const Threads& threads, const std::vector<GuardPlan>& plans,
               const ActiveCallCounters& counters) {
    std::deque<GuardBuilder> builders;  // a deque, so that the pointers into it stay valid
    GuardBuilder* libraryBuilder = nullptr;
    for (size_t at = 0; at < plans.size(); ++at) {
        const HandlerRun& handler = threads.handlerRuns()[at];

        // Earlier passes may have found the handler unreachable and removed it since it was planned for.
        if (module[handler.entry.function].removed) continue;

        // The entries of an `%output library` all join the first one's builder.
        GuardBuilder* builder = handler.entry.isLibraryEntry ? libraryBuilder : nullptr;
        if (builder == nullptr) builder = &builders.emplace_back(module, threads, counters);
        if (handler.entry.isLibraryEntry) libraryBuilder = builder;
        builder->addHandler(handler, plans[at]);
    }

    // All are finished before any is inserted, since the analyses do not know the new calls and routines.
    std::vector<GuardBuilder*> needed;
    for (GuardBuilder& builder : builders)
        if (builder.finish()) needed.push_back(&builder);
    for (GuardBuilder* builder : needed) builder->insert();
}

}  // namespace poly8::opt
