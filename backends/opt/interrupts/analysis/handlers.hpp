// Finds the interrupt handlers, which a Prog8 program does not mark.
//
// An interrupt comes in by a vector, runs through any amount of assembly, and may then arrive in compiled code:
//
//     cbm.CINV  ->  sys.timer_interrupt  ->  sys.run_irq_handler  ->  sys.enter_handler  ->  main.tick
//     vector        dispatcher               dispatcher               handler                handler
//
// - A vector is anything that starts an interrupt's code: a routine that a ROM's start-up code names, or an address
//   that the program stores at a fixed place, gives to assembly, or lets escape without ever calling it.
// - A dispatcher is a piece of assembly on the way (an %asm statement, or the body of an asmsub).
// - A handler is a compiled function at which the interrupt arrives from a vector or a dispatcher, or by a jump from
//   another handler. These are the functions that get guards. What a handler calls is not one itself.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "backends/opt/interrupts/analysis/code_graph.hpp"

namespace poly8::opt {

// Only its identity matters. A vector in memory has its address divided by the size of a pointer, and every other one a
// negative number of its own.
using VectorId = int64_t;

// One handler, and how interrupts enter it.
struct HandlerEntry {
    FunctionId function = FunctionId::None;

    // Where in the function they arrive. Several may apply.
    bool isAtStart = false;
    std::set<SymbolId> labels;
    std::set<AssemblyId> pieces;  // in these %asm statements, from which control falls into the compiled code

    // The vectors that lead here. Two vectors can interrupt each other, but one does not interrupt itself, unless its
    // handler unmasks interrupts.
    std::set<VectorId> vectors;

    // If not, it may be an ordinary callback that only looks like a handler. Its caller may then pass arguments and
    // expect results in memory, which must not be saved and restored.
    bool isCertain = false;
    // Some interrupt gets here without passing the library's dispatchers, which save Prog8's zero page scratch bytes
    // and clear the 6502's decimal mode.
    bool bypassesLibrary = false;
    // Some interrupt comes here through assembly, which may call it and expect it to return.
    bool followsAssembly = false;
    // It is no handler of this program's, but an entry in the %jmptable of an `%output library`. The host program may
    // call it from an interrupt while another entry is running.
    bool isLibraryEntry = false;

    // Whether it can be entered again before it has ended, even if it never unmasks interrupts.
    bool restartsWhileMasked() const { return isLibraryEntry || vectors.size() > 1; }

    // The blocks of `function` that an interrupt can reach.
    std::vector<BlockId> reachableBlocks(const Module& module) const;
};

struct Handlers {
    std::vector<HandlerEntry> entries;  // in the order of their functions
    std::set<AssemblyId> dispatchers;

    // The other functions that assembly or a system may call. They are taken not to interrupt anything, but the call
    // graph does not show which functions are active when they run.
    std::vector<FunctionId> callbacks;

    std::set<Target> reachedTargets;  // every place that an interrupt was followed to
    // The handlers and asmsubs that each vector leads to by a symbol.
    std::map<VectorId, std::set<FunctionId>> functionsByVector;
};

// A quick test that spares most programs the search. If it is false, there are neither handlers nor callbacks.
bool mayHaveHandlers(const Module& module);

// `explained` is for a second search, and has the reachedTargets of the first. One is needed if moveGuardsToDispatch()
// has since turned the library's jump to a sub into a call, so that the sub is no longer a handler. Its address is
// still taken, but it is known why, so it must not be taken for a handler again merely because that address escapes.
Handlers findHandlers(const CodeGraph& graph, std::set<Target> explained = {});

}  // namespace poly8::opt
