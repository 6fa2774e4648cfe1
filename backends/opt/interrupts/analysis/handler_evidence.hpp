// Heuristics that tell an interrupt handler from other code whose address is taken, where no known vector settles it.
//
// A program that installs a handler by hand shows it in two ways. It masks interrupts while it changes the vector, and
// the handler does not return like a sub:
//
//     sys.set_irqd()
//     pokew(vector, &raster)      ; stored while interrupts are masked
//     sys.clear_irqd()
//
//     sub raster() {
//         ...
//         goto cbm.IRQDFRT        ; leaves by a jump to the system's code, or by `rti`
//     }
//
// Against that stands evidence of an ordinary use: the main program itself calls the address, as it does with the
// entries of a table of subs.
#pragma once

#include <set>
#include <vector>

#include "backends/opt/interrupts/analysis/code_graph.hpp"
#include "backends/opt/interrupts/analysis/fixed_addresses.hpp"

namespace poly8::opt {

class HandlerEvidence {
public:
    explicit HandlerEvidence(const CodeGraph& graph);

    // ---- What the main program does

    // It reaches the node by calls and jumps whose targets are known.
    bool mainReaches(CodeGraph::Node node) const { return reachedByMain[node]; }
    // It calls the target, or jumps there, through a pointer.
    bool mainCallsIndirectly(const Target& target) const { return indirectTargetsOfMain.contains(target); }
    // It calls an address of unknown origin. Any address that CodeAddresses has lost may be meant for that call.
    bool mainCallsUnknown() const { return hasUnknownCall; }

    // ---- What the code at a target is like

    // It has an `rti` or `rte`.
    bool endsInterrupt(const Target& target) const;
    // That, or it leaves by a jump and is not known to be called through a pointer.
    bool endsLikeHandler(const Target& target) const;

    // There is reason enough to treat it as a handler, though all that is known of its address is that it escapes.
    bool looksLikeHandler(const Target& target) const;
    // Given that it is treated as a handler: it is not merely a callback that looks like one.
    bool isCertain(const Target& target) const { return endsInterrupt(target) || installed.contains(target); }

private:
    void findWhatMainCalls();
    void findInstalledTargets();
    bool hasAssemblyThat(const Target& target, bool AssemblyFlow::* property) const;

    const CodeGraph& graph;
    const Module& module;

    std::vector<bool> reachedByMain;  // by node
    std::set<Target> indirectTargetsOfMain;
    bool hasUnknownCall = false;

    std::set<Target> installed;  // stored at a fixed address, or held by assembly, in code that masks interrupts
    bool masksAnywhere = false;  // the program's own code masks interrupts
};

// Calls `action(address, value)` for each Store of the function whose address is a known number.
template <typename Action>
void forEachFixedStore(const Module& module, const Function& function, Action action) {
    for (const Instruction& store : function.values) {
        if (store.op != Op::Store || !isInCode(store)) continue;
        if (const auto address = fixedAddressOf(module, function, store)) action(*address, store.operands[kStored]);
    }
}

}  // namespace poly8::opt
