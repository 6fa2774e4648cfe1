// Tells whether an interrupt handler uses each of the virtual registers cx16.r0 to r15 (global words in RAM) as a
// temporary, which its guard must restore, or for a message to other code, which a restore would destroy:
//
//     cx16.r0 = speed * 2   x += cx16.r0      ; written, then read: a temporary
//     cx16.r5++                               ; read first: the value comes from outside, so it is shared
//     cx16.r6 = 1                             ; never read: the value is for somebody else, so it is shared
//
// The method is an interprocedural liveness analysis on the 32 bytes, as bit masks. It summarizes each function and
// each piece of assembly, callees first, and rolesIn() then compares a handler's summaries with those of all other
// code.
//
// It guesses at intent, and either mistake breaks a program, so docs/interrupts.md states the rule. Accesses through
// pointers are not counted.
//
// A Summary has these masks:
// - `read` and `written`: by the node's own code, without what it calls.
// - `writtenAsTemporary`: written in a way that shows that it is no message.
// - `writtenBeforeReturn`: stored after the last call in a block that returns, and so perhaps a result.
// - `liveOnEntry`: may be read before it is written, callees included.
// - `writtenByCall`: may be written by a call of the node, callees included.
//
// A guard is the code that saves shared storage on entry to a handler and restores it on exit. A thread is the main
// program, the handlers behind one vector, or a callback. A piece is one %asm statement, or the body of an asmsub (a
// sub written in assembly). An extsub is a routine at a stated address, usually in the system's ROM.
#include "backends/opt/interrupts/analysis/virtual_registers.hpp"

#include "backends/analysis/function/control_flow.hpp"

namespace poly8::opt {
namespace {

constexpr RegisterBytes kAllRegisters = UINT32_MAX;

// An access with a variable index may touch any byte of the symbol that it names.
RegisterBytes bytesAccessedBy(const Module& module, const Function& function, const Instruction& access) {
    const std::optional<int64_t> address = fixedAddressOf(module, function, access);
    if (!address) return registerBytesOf(module, access.symbol);
    return registerBytesAt(module, *address, module.sizeOf(accessType(function, access)));
}

// Adds the other byte of each word of which the set has one.
RegisterBytes wholeRegisters(RegisterBytes bytes) {
    constexpr RegisterBytes kFirstBytes = 0x55555555;
    const RegisterBytes firstBytes = (bytes | bytes >> 1) & kFirstBytes;
    return firstBytes | firstBytes << 1;
}

// Whether the store shows by its form that it is not meant for another thread.
bool storesTemporary(const Module& module, const Function& function, const Instruction& store) {
    // A sub's own name for a register, as in  sub plot(uword x @R0). The global names have no owner.
    if (store.symbol != SymbolId::None && module[store.symbol].owner != FunctionId::None) return true;

    // A store in a loop, as in  for cx16.r0L in 0 to 7. A block is in a loop if it can be reached from itself.
    return blocksAfter(function, store.block)[index(store.block)];
}

}  // namespace

RegisterUses::RegisterUses(const Threads& threads, const CallGraph& callGraph)
    : threads(threads), graph(threads.graph), module(graph.module), summaries(graph.size()) {
    for (const auto& [piece, owner] : graph.addresses.pieces()) summarizePiece(piece);

    // In a cycle of calls, a caller is summarized before some of its callees. It then misses what those write, and
    // takes a later read for a live value. Since the sets only grow, that error would stay. So the writes are completed
    // first, and liveness is then computed again from nothing.
    summarizeFunctionsUntilStable(callGraph, &Summary::writtenByCall);
    for (const FunctionId id : callGraph.calleesFirst()) summaries[CodeGraph::nodeOf(id)].liveOnEntry = 0;
    summarizeFunctionsUntilStable(callGraph, &Summary::liveOnEntry);

    for (CodeGraph::Node node = 0; node < graph.size(); ++node)
        if ((summaries[node].read | summaries[node].written) != 0) users.push_back(node);
}

void RegisterUses::summarizePiece(AssemblyId piece) {
    const AssemblyFlow& flow = module[piece].flow;
    Summary& summary = summaries[graph.nodeOf(piece)];
    for (const SymbolId symbol : flow.reads) summary.read |= registerBytesOf(module, symbol);
    for (const SymbolId symbol : flow.writes) summary.written |= registerBytesOf(module, symbol);
    summary.writtenByCall = summary.written;

    // The library sends no messages in registers. All that it writes is a temporary, even if the text reads it first.
    // `readsFirst` has what the text reads before any write, which stands in for liveness in assembly.
    if (!flow.isProgramsOwn) summary.writtenAsTemporary = summary.written;
    for (const SymbolId symbol : flow.readsFirst)
        summary.liveOnEntry |= registerBytesOf(module, symbol) & ~summary.writtenAsTemporary;
}

void RegisterUses::summarizeFunctionsUntilStable(const CallGraph& callGraph, RegisterBytes Summary::* part) {
    bool changed = true;
    while (changed) {
        changed = false;
        for (const FunctionId id : callGraph.calleesFirst()) {
            const RegisterBytes before = summaries[CodeGraph::nodeOf(id)].*part;
            summarizeFunction(id);
            changed |= summaries[CodeGraph::nodeOf(id)].*part != before;
        }
    }
}

void RegisterUses::summarizeFunction(FunctionId function) {
    const Function& code = module[function];
    Summary& summary = summaries[CodeGraph::nodeOf(function)];

    // An asmsub does what its body does.
    for (const AssemblyId piece : code.assembly) {
        summary.liveOnEntry |= summaries[graph.nodeOf(piece)].liveOnEntry;
        summary.writtenByCall |= summaries[graph.nodeOf(piece)].writtenByCall;
    }
    if (code.kind != FunctionKind::Code) return;

    // By block: the bytes that every path to its end has written. One pass is enough, because a loop's back edge brings
    // all that was written on entering the loop, and so takes nothing from the intersection. A block that is not
    // visited yet therefore counts as having written everything.
    std::vector<RegisterBytes> definedAtEnd(code.blocks.size(), kAllRegisters);
    for (const BlockId block : reversePostorder(code)) {
        RegisterBytes defined = code[block].predecessors.empty() ? 0 : kAllRegisters;
        for (const BlockId from : code[block].predecessors) defined &= definedAtEnd[index(from)];

        definedAtEnd[index(block)] = summarizeBlock(function, block, defined);
        summary.writtenByCall |= definedAtEnd[index(block)];
    }

    // As in summarizePiece(), the library sends no messages.
    if (code.is(FromLibrary)) summary.writtenAsTemporary = summary.written;
}

// `defined` has the bytes that are written on every path to the block's start. Gives those at its end.
RegisterBytes RegisterUses::summarizeBlock(FunctionId function, BlockId block, RegisterBytes defined) {
    const Function& code = module[function];
    Summary& summary = summaries[CodeGraph::nodeOf(function)];
    RegisterBytes storedSinceCall = 0;  // these may be arguments of the next call, or results if a Return comes first

    for (const ValueId value : code[block].code) {
        const Instruction& instruction = code[value];
        if (instruction.op == Op::Load) {
            const RegisterBytes bytes = bytesAccessedBy(module, code, instruction);
            summary.read |= bytes;
            summary.liveOnEntry |= bytes & ~defined;
        } else if (instruction.op == Op::Store) {
            const RegisterBytes bytes = bytesAccessedBy(module, code, instruction);
            summary.written |= bytes;
            defined |= bytes;
            storedSinceCall |= bytes;
            if (bytes != 0 && storesTemporary(module, code, instruction)) summary.writtenAsTemporary |= bytes;
        } else if (instruction.op == Op::Return) {
            // A Pinned function (one whose insides assembly or other subs depend on) keeps Prog8's convention, which
            // returns further results in virtual registers. So if it returns anything, its last stores are taken for
            // results.
            summary.writtenBeforeReturn |= storedSinceCall;
            if (code.is(Pinned) && !instruction.operands.empty()) summary.writtenAsTemporary |= storedSinceCall;
        } else if (has(instruction.op, Calls) || instruction.op == Op::Goto) {
            // An extsub's reads cannot be seen, so its arguments would otherwise look like messages.
            const bool callsExtsub =
                instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::External;
            if (callsExtsub) summary.writtenAsTemporary |= storedSinceCall;
            storedSinceCall = 0;

            // The callees are alternatives, so all their reads come before any of their writes. What a callee may write
            // counts as written: a read after the call is taken to be of its result.
            std::vector<CodeGraph::Node> callees;
            graph.appendSuccessors(function, instruction, callees);
            for (const CodeGraph::Node callee : callees)
                summary.liveOnEntry |= summaries[callee].liveOnEntry & ~defined;
            for (const CodeGraph::Node callee : callees) defined |= summaries[callee].writtenByCall;
        }
    }
    return defined;
}

RegisterUses::Roles RegisterUses::rolesIn(const HandlerRun& handler) const {
    // A handler that reads all sixteen before it writes any is saving them itself, as with
    // cx16.save_virtual_registers(). The guard then need not, and those reads are no sign of sharing.
    const Summary& root = summaries[CodeGraph::nodeOf(handler.entry.function)];
    if (root.liveOnEntry == kAllRegisters) return {};

    const auto addTo = [&](Summary& sum, CodeGraph::Node node) {
        sum.read |= summaries[node].read;
        sum.written |= summaries[node].written;
        sum.writtenAsTemporary |= summaries[node].writtenAsTemporary;
    };
    Summary own;
    for (const CodeGraph::Node node : handler.nodes) addTo(own, node);
    if ((own.read | own.written) == 0) return {};

    // Code that the handler shares with another thread has Thread::Several, and so counts on both sides.
    Summary others;
    for (const CodeGraph::Node node : users)
        if (threads.of(node) != handler.thread) addTo(others, node);

    // A temporary is written before it is read.
    RegisterBytes temporary = own.written & ~root.liveOnEntry;

    // A register that is written and never read is a message, unless the way of writing it shows otherwise. A read of
    // one byte speaks for the word, since code often stores a word and uses half of it.
    temporary &= wholeRegisters(own.read | own.writtenAsTemporary);

    // An entry of an `%output library` returns its results to the host in registers.
    if (handler.entry.isLibraryEntry) temporary &= ~root.writtenBeforeReturn;

    // Only a value that somebody has put there is worth saving: other code, or an interrupted run of this handler.
    if (!handler.mayRestart()) temporary &= others.written;

    // Whatever else both sides use carries messages, and the caller makes it Volatile.
    const RegisterBytes usedByBoth = (own.read | own.written) & (others.read | others.written);
    return {.temporary = temporary, .shared = usedByBoth & ~temporary};
}

}  // namespace poly8::opt
