// Collects the signs that code is an interrupt handler, or that it is not. Two walks over the program fill the tables:
// one finds what the main program calls, and one finds the addresses that are handled while interrupts are masked.
// How a target ends is looked up when it is asked for. A piece is one %asm statement, or the body of an asmsub.
//
// A Target is a place where control arrives: a sub, a label, or a place in a piece. An address is *lost* if it goes
// where CodeAddresses cannot follow it. The virtual registers are cx16.r0 to r15, which are words of RAM at fixed
// addresses.
//
// All of this is heuristic. A handler that shows none of these signs, and whose address is not seen to reach a known
// vector, is taken for a callback and gets no guard.
#include "backends/opt/interrupts/analysis/handler_evidence.hpp"

#include <algorithm>

namespace poly8::opt {

HandlerEvidence::HandlerEvidence(const CodeGraph& graph)
    : graph(graph), module(graph.module), reachedByMain(graph.size()) {
    findWhatMainCalls();
    findInstalledTargets();
}

void HandlerEvidence::findWhatMainCalls() {
    std::vector<CodeGraph::Node> worklist;
    if (module.entry != FunctionId::None) worklist.push_back(CodeGraph::nodeOf(module.entry));
    for (const TestEntry& test : module.tests) worklist.push_back(CodeGraph::nodeOf(test.function));

    while (!worklist.empty()) {
        const CodeGraph::Node node = worklist.back();
        worklist.pop_back();

        // The walk stops at an unknown call. That leads to every lost address, and the handlers are among those.
        if (node == graph.unknownNode()) {
            hasUnknownCall = true;
            continue;
        }
        if (reachedByMain[node]) continue;
        reachedByMain[node] = true;
        worklist.insert(worklist.end(), graph.successorsOf(node).begin(), graph.successorsOf(node).end());

        // A call by name is left out: it does not explain why an address was taken, and programs do call their own
        // handlers.
        const auto piece = graph.pieceOf(node);
        if (piece && graph.jumpsIndirectly(*piece))
            for (const Target& target : graph.targetsOf(*piece)) indirectTargetsOfMain.insert(target);

        const FunctionId function = graph.functionOf(node);
        if (function == FunctionId::None) continue;
        for (const Instruction& instruction : module[function].values)
            if (instruction.op != Op::Call && isInCode(instruction))
                for (const Target& target : graph.targetsOf(function, instruction))
                    indirectTargetsOfMain.insert(target);
    }
}

// A vector must not be used while it is half written, so code that installs a handler masks interrupts: by a `sei` of
// its own, or by an inline asmsub such as sys.set_irqd(). The order within a sub is not examined. All of it counts.
void HandlerEvidence::findInstalledTargets() {
    const CodeAddresses& addresses = graph.addresses;
    const auto noteInstalled = [&](const CodeAddresses::Set& symbols) {
        for (const SymbolId symbol : symbols) installed.insert(graph.targetAt(symbol));
    };

    // Compiled code installs a handler by a store to a fixed address. A virtual register has one, but is no vector.
    std::vector<bool> masks(module.functions.size());
    for (const FunctionId id : module.functionIds()) {
        const Function& function = module[id];

        // The library masks interrupts for many purposes, and its own handlers are found by their vectors.
        if (function.is(FromLibrary) || !hasAssemblyThat({function.symbol}, &AssemblyFlow::masksInterrupts)) continue;
        masks[index(id)] = true;
        masksAnywhere = true;

        forEachFixedStore(module, function, [&](int64_t address, ValueId stored) {
            if (registerBytesAt(module, address, 1) == 0) noteInstalled(addresses.inValue(id, stored));
        });
    }

    // The program's own assembly, where it runs masked, may install any address that it has, and any label of assembly
    // whose address it takes.
    for (const auto& [piece, owner] : addresses.pieces()) {
        const AssemblyFlow& summary = module[piece].flow;
        const bool isMasked = summary.masksInterrupts || (owner != FunctionId::None && masks[index(owner)]);
        if (!summary.isProgramsOwn || !isMasked) continue;
        masksAnywhere = true;

        noteInstalled(addresses.heldBy(piece));
        for (const std::string& label : summary.takenLabels)
            for (const Target& target : graph.targetsAtLabel(label, piece)) installed.insert(target);
    }
}

// Looks at the target's piece and at all the assembly in the function that it enters, but not at what those call.
bool HandlerEvidence::hasAssemblyThat(const Target& target, bool AssemblyFlow::* property) const {
    const auto hasProperty = [&](AssemblyId piece) { return module[piece].flow.*property; };
    if (target.piece && hasProperty(*target.piece)) return true;

    const FunctionId id = graph.functionEnteredAt(target);
    if (id == FunctionId::None) return false;
    if (std::ranges::any_of(module[id].assembly, hasProperty)) return true;
    return anyInstruction(module[id], [&](const Instruction& instruction) {
        return std::ranges::any_of(graph.pastedBy(instruction), hasProperty);
    });
}

bool HandlerEvidence::endsInterrupt(const Target& target) const {
    return hasAssemblyThat(target, &AssemblyFlow::endsInterrupt);
}

// Code in a vector has no caller to return to. It ends the interrupt itself, or jumps to the system's code for that.
bool HandlerEvidence::endsLikeHandler(const Target& target) const {
    if (endsInterrupt(target)) return true;

    // In code that the main program calls through a pointer, a jump is only a tail call.
    if (mainCallsIndirectly(target)) return false;

    // The jump may be in its assembly, or be a Prog8 `goto` out of the function.
    if (hasAssemblyThat(target, &AssemblyFlow::jumpsOut)) return true;
    const FunctionId id = functionAt(module, target.symbol);
    if (id == FunctionId::None) return false;
    return anyInstruction(module[id], [](const Instruction& instruction) { return instruction.op == Op::Goto; });
}

bool HandlerEvidence::looksLikeHandler(const Target& target) const {
    if (endsInterrupt(target)) return true;
    if (!endsLikeHandler(target)) return false;

    // Ending in a jump is not enough, since the states of a state machine do that too. Either its address was seen
    // where interrupts are masked, or the program masks them somewhere and has no call that could use the address.
    return installed.contains(target) || (masksAnywhere && !hasUnknownCall);
}

}  // namespace poly8::opt
