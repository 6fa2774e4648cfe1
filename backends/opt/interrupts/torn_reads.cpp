// The 6502 loads a word, long or float a byte at a time, so an interrupt handler that changes it in between makes the
// read give a value that the variable never had. This pass prevents that with a sequence lock. Every handler that may
// write such a variable steps one global counter, and a read is repeated until the counter has stood still across it:
//
//     sub tick() {                        sub tick() {
//         frames++                ->          handler_runs++
//     }                                       frames++
//                                         }
//
//     now = frames                ->      do {
//                                             before = handler_runs
//                                             now = frames
//                                         } until handler_runs == before
//
// One step for each run is enough, where a sequence lock between CPUs needs two, because the handler has ended before
// the reader goes on. Unlike masking interrupts, this delays no handler, and also works against an NMI. It does nothing
// for a handler that reads what the main program has half stored.
//
// A thread is the main program, the handlers behind one vector, or a callback. Each entry of an `%output library` is a
// handler too, since the host may call it from an interrupt.
//
// Volatile marks the variables that threads share, and a Plain access is one that later passes may move or drop. A
// *region* is a group of variables that the points-to analysis does not tell apart. A Pinned function contains assembly
// or is entered at a label. A *lane* is one half of a split array.
//
// These reads are not protected: those in assembly, those that the program itself makes a byte at a time, and those
// through a pointer made from a number. Nor would a multiple of 256 steps within one read be noticed.
#include "backends/opt/interrupts/torn_reads.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "backends/analysis/function/control_flow.hpp"
#include "backends/ir/edit.hpp"
#include "backends/ir/reorder.hpp"
#include "backends/opt/interrupts/byte_counters.hpp"
#include "backends/opt/regions.hpp"

namespace poly8::opt {
namespace {

// The loads of one value, in one block. Usually there is only one. An element of a split word array, which keeps its
// low and high bytes in separate halves, takes two, and a long in an array of structs four.
struct Read {
    ValueId first;
    ValueId last;
};

// The two blocks that are split off for a Read.
struct RetryBlocks {
    BlockId loop;
    BlockId rest;
};

// Which variables an access may reach.
class AccessTargets {
public:
    explicit AccessTargets(const CodeGraph& graph) : module(graph.module) {
        for (const AddressFlow::Access& access : graph.flow.accesses())
            if (!access.isNamed) regionsByAccess[{access.function, access.instruction}] = graph.flow.regionsOf(access);

        for (uint32_t at = 0; at < module.symbols.size(); ++at) {
            const auto id = static_cast<SymbolId>(at);
            const uint32_t region = graph.flow.regionOf(id);
            if (region != 0) variablesByRegion[regionNumber(region)].push_back(id);
        }
    }

    // Calls `action` with the symbol that the access names, or else with each variable that its pointer may lead to.
    template <typename Action>
    void forEach(FunctionId function, ValueId access, Action action) const {
        const SymbolId named = module[function][access].symbol;
        if (named != SymbolId::None) return action(named);

        const auto found = regionsByAccess.find({function, access});
        if (found == regionsByAccess.end()) return;
        forEachRegion(found->second, [&](int region) { std::ranges::for_each(variablesByRegion[region], action); });
    }

private:
    const Module& module;
    std::map<std::pair<FunctionId, ValueId>, uint32_t> regionsByAccess;
    std::array<std::vector<SymbolId>, kRegionBits> variablesByRegion;
};

class TornReadPreventer {
public:
    TornReadPreventer(Module& module, const Threads& threads)
        : module(module),
          threads(threads),
          graph(threads.graph),
          targets(graph),
          writingThreads(module.symbols.size()) {}

    void run() {
        std::vector<const HandlerEntry*> writingHandlers;
        for (const HandlerRun& handler : threads.handlerRuns()) {
            // A handler that can interrupt itself is a danger to its own reads too.
            const Thread writer = handler.interruptsItself ? Thread::Several : handler.thread;
            bool writes = false;
            for (const CodeGraph::Node node : handler.nodes) writes |= noteWritesOf(node, writer);
            if (writes) writingHandlers.push_back(&handler.entry);
        }

        // All reads are found before any code is added, which the analyses would not know.
        std::map<FunctionId, std::vector<Read>> readsByFunction;
        for (const FunctionId id : module.functionIds()) {
            std::vector<Read> reads = findReadsAtRisk(id);
            if (!reads.empty()) readsByFunction.emplace(id, std::move(reads));
        }
        if (readsByFunction.empty()) return;

        // Only changes of the counter matter, so it needs no initial value.
        counter = module.add(Symbol{
            .name = "handler_runs", .assemblyName = "prog8_handler_runs", .traits = Volatile | Uncleared, .size = 1});
        for (const auto& [id, reads] : readsByFunction) addRetryLoops(module[id], reads);
        for (const HandlerEntry* handler : writingHandlers) countRunsOf(*handler);
    }

private:
    // ---- Finding the reads

    bool mayBeTorn(const Symbol& variable) const {
        // Scratch is working storage, which a handler restores before it returns.
        const bool isShared = variable.is(Volatile) && !variable.is(Scratch);

        // Reading a device's register may have an effect, so it must not be repeated.
        const bool isDevice = variable.kind == SymbolKind::Fixed && contains(module.machine.ioRegions, variable.value);
        return variable.size > 1 && isShared && !isDevice;
    }

    // Notes the variables at risk that the node, which a handler runs, may write. Returns whether there are any.
    bool noteWritesOf(CodeGraph::Node node, Thread thread) {
        bool found = false;
        const auto noteWrite = [&](SymbolId id) {
            if (!mayBeTorn(module[id])) return;
            writingThreads[index(id)] = join(writingThreads[index(id)], thread);
            found = true;
        };

        // What the library's assembly writes is its own working storage.
        const auto piece = graph.pieceOf(node);
        if (piece && module[*piece].flow.isProgramsOwn) std::ranges::for_each(module[*piece].flow.writes, noteWrite);

        const FunctionId id = graph.functionOf(node);
        if (id == FunctionId::None) return found;
        const Function& function = module[id];
        for (const Block& block : function.blocks)
            for (const ValueId value : block.code) {
                const Instruction& store = function[value];
                if (store.op != Op::Store) continue;

                // A single byte stored through a pointer is taken for text or pixels. It would otherwise put every wide
                // variable in the pointer's regions at risk.
                const bool isByteThroughPointer =
                    store.symbol == SymbolId::None && accessType(function, store) == Type::I8;
                if (!isByteThroughPointer) targets.forEach(id, value, noteWrite);
            }
        return found;
    }

    // A load is safe if only its own thread writes the variable.
    bool mayBeChangedDuring(FunctionId function, ValueId load) const {
        Thread writers = Thread::None;
        targets.forEach(function, load, [&](SymbolId id) { writers = join(writers, writingThreads[index(id)]); });
        return writers != Thread::None && join(writers, threads.of(function)) == Thread::Several;
    }

    // A column of longs has each of their bytes in a quarter of its own.
    bool areOfOneLong(const Instruction& lower, const Instruction& higher) const {
        if (lower.op != Op::Load || lower.symbol == SymbolId::None || lower.symbol != higher.symbol) return false;
        const int64_t bytesOfLong = module.sizeOf(Type::I32);
        return lower.operands == higher.operands &&
               (higher.immediate - lower.immediate) * bytesOfLong == module[lower.symbol].size;
    }

    // In the order of the code.
    std::vector<Read> findReadsAtRisk(FunctionId id) const {
        const Function& function = module[id];
        std::vector<Read> reads;
        for (const Block& block : function.blocks) {
            // A load from one half of a split array, which waits for the load from the other half. Only pure operations
            // may come between the two, since all of that is repeated. A byte that is read alone cannot be torn.
            ValueId waitingHalf = ValueId::None;
            ValueId latest = ValueId::None;

            for (const ValueId value : block.code) {
                const Instruction& load = function[value];
                if (has(load.op, Pure)) continue;
                const ValueId previousHalf = std::exchange(waitingHalf, ValueId::None);
                const ValueId previous = std::exchange(latest, value);
                if (load.op != Op::Load) continue;

                const bool isHalf = (load.flags & (LowLane | HighLane)) != 0;
                const bool isWide = load.type != Type::I8;
                if ((!isWide && !isHalf) || !mayBeChangedDuring(id, value)) continue;

                // Loads from opposite lanes in a row are taken for one element. If they are not, both are merely
                // repeated.
                const bool completesPair =
                    previousHalf != ValueId::None && (function[previousHalf].flags & LowLane) != (load.flags & LowLane);
                const bool continuesLong =
                    isHalf && previous != ValueId::None && areOfOneLong(function[previous], load);
                if (!isHalf)
                    reads.push_back({value, value});
                else if (continuesLong && !reads.empty() && reads.back().last == previous)
                    reads.back().last = value;
                else if (completesPair || (continuesLong && previousHalf != ValueId::None))
                    reads.push_back({previousHalf, value});
                else
                    waitingHalf = value;
            }
        }
        return reads;
    }

    // ---- Changing the code

    void addRetryLoops(Function& function, const std::vector<Read>& reads) {
        // The reads are taken last first, so that each split moves only the code up to the next read.
        const std::vector<BlockId> oldBlocks = function.blockIds();
        std::map<BlockId, std::vector<RetryBlocks>> splitOff;  // by old block, the last first
        for (auto read = reads.rbegin(); read != reads.rend(); ++read) {
            const BlockId block = function[read->first].block;
            splitOff[block].push_back(addRetryLoop(function, *read));
        }
        if (!function.is(Pinned)) return;

        // New blocks are added at the end, but a Pinned function is emitted in the order of its blocks, and its
        // assembly may rely on that order: `jmp +` goes to the next `+` in the text.
        std::vector<BlockId> order;
        for (const BlockId block : oldBlocks) {
            order.push_back(block);
            const std::vector<RetryBlocks>& parts = splitOff[block];
            for (auto part = parts.rbegin(); part != parts.rend(); ++part)
                order.insert(order.end(), {part->loop, part->rest});
        }
        reorderBlocks(function, order);
    }

    // block:  ...; loads; ...     ->      block:  ...
    //                                     loop:   before = counter; loads; branch counter != before ? loop : rest
    //                                     rest:   ...
    RetryBlocks addRetryLoop(Function& function, Read read) {
        const auto positionOf = [&](ValueId value) {
            const std::vector<ValueId>& code = function[function[value].block].code;
            return static_cast<size_t>(std::ranges::find(code, value) - code.begin());
        };
        const BlockId loop = splitBlock(function, function[read.first].block, positionOf(read.first));
        const BlockId rest = splitBlock(function, loop, positionOf(read.last) + 1);

        // None of these loads is Plain, so no later pass changes their order.
        const ValueId before = Inserter::atStart(function, loop).add(loadOfCounter(module, function, counter));
        Inserter atEnd = Inserter::atEnd(function, loop);
        const ValueId after = atEnd.add(loadOfCounter(module, function, counter));
        const ValueId wasInterrupted = atEnd.add(Op::Ne, Type::I8, {before, after});

        Instruction& branch = function[function.terminator(loop)];
        branch.op = Op::Branch;
        branch.operands = {wasInterrupted};
        setSuccessors(function, loop, {loop, rest});
        return {loop, rest};
    }

    void countRunsOf(const HandlerEntry& handler) {
        Function& function = module[handler.function];
        if (!function.is(Pinned))
            return stepCounter(module, function, Inserter::atStart(function, BlockId::Entry), counter, 1);

        // A Pinned handler may begin with assembly that saves the CPU's registers, and may be entered in the middle. So
        // each block steps the counter before its first compiled code, which is free to change registers. A few steps
        // in one run do no harm, but a loop could make 256, which look like none. So a loop leaves the step to the code
        // before it, where that has one. A handler that is all assembly gets no step, and its writes can still tear a
        // read.
        const std::vector<bool> mayBeUncounted = findUncountedBlocks(handler);
        const bool hasLoops = hasCycle(function);
        for (const BlockId block : handler.reachableBlocks(module)) {
            const ValueId first = firstCompiledCode(function, block);
            if (first == ValueId::None) continue;

            const bool isInLoop = hasLoops && blocksAfter(function, block)[index(block)];
            if (!isInLoop || mayBeUncounted[index(block)])
                stepCounter(module, function, Inserter::before(function, first), counter, 1);
        }
    }

    // None if the block has only assembly and control flow.
    ValueId firstCompiledCode(const Function& function, BlockId block) const {
        for (const ValueId value : function[block].code) {
            const Instruction& instruction = function[value];
            const bool callsCode = instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::Code;
            if (callsCode || isAccess(instruction)) return value;
        }
        return ValueId::None;
    }

    // By index(BlockId): whether a run of the Pinned handler may get there before any compiled code, and so before any
    // step of the counter.
    std::vector<bool> findUncountedBlocks(const HandlerEntry& handler) const {
        const Function& function = module[handler.function];
        std::vector<bool> isUncounted(function.blocks.size());
        std::vector<BlockId> worklist;
        const auto reach = [&](BlockId block) {
            if (!isUncounted[index(block)]) worklist.push_back(block);
            isUncounted[index(block)] = true;
        };
        const auto isEnteredPiece = [&](ValueId value) {
            const Instruction& piece = function[value];
            return piece.op == Op::Asm && handler.pieces.contains(static_cast<AssemblyId>(piece.immediate));
        };

        // Assembly may jump to any label. An interrupt that enters at a piece may come in behind that block's step.
        for (const BlockId block : function.blockIds()) {
            const bool hasEnteredPiece = std::ranges::any_of(function[block].code, isEnteredPiece);
            if (block == BlockId::Entry || function[block].label != SymbolId::None || hasEnteredPiece) reach(block);
            if (hasEnteredPiece) std::ranges::for_each(function[block].successors, reach);
        }

        while (!worklist.empty()) {
            const BlockId block = worklist.back();
            worklist.pop_back();
            if (firstCompiledCode(function, block) == ValueId::None)
                std::ranges::for_each(function[block].successors, reach);
        }
        return isUncounted;
    }

    Module& module;
    const Threads& threads;
    const CodeGraph& graph;
    const AccessTargets targets;
    std::vector<Thread> writingThreads;  // by index(SymbolId): the handlers' threads that may write a variable at risk
    SymbolId counter = SymbolId::None;
};

}  // namespace

void preventTornReads(Module& module, const Threads& threads) {
    if (module.machine.is6502() && !threads.handlerRuns().empty()) TornReadPreventer(module, threads).run();
}

}  // namespace poly8::opt
