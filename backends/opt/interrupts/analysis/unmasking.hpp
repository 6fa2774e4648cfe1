// Tells whether a handler can unmask interrupts before it has ended, and so be entered again.
//
// The CodeGraph has one node for a whole sub, which is too coarse for a handler that starts at a label:
//
//     sub install() {
//         sys.set_irq(&entry)     ; runs `cli`, but only in the main program
//         return
//     entry:
//         ticks++                 ; all that the interrupt runs
//     }
//
// Here, where control enters a sub at a label or falls out of its assembly, only the code that follows counts.
#pragma once

#include <functional>
#include <map>

#include "backends/opt/interrupts/analysis/handlers.hpp"

namespace poly8::opt {

// A snapshot, like the graph, to which it refers.
class UnmaskingSearch {
public:
    // Says which edges of the graph are never taken.
    using EdgeTest = std::function<bool(CodeGraph::Node from, CodeGraph::Node to)>;

    UnmaskingSearch(const CodeGraph& graph, EdgeTest isFalseEdge);

    bool mayUnmask(const HandlerEntry& handler) const;

private:
    class Walk;

    // In front of one instruction of compiled code.
    struct Place {
        FunctionId function;
        BlockId block;
        size_t position = 0;  // in the block's code

        auto operator<=>(const Place&) const = default;
    };

    const CodeGraph& graph;
    const EdgeTest isFalseEdge;
    std::map<SymbolId, Place> placesOfLabels;
    std::multimap<AssemblyId, Place> placesOfPieces;  // of %asm statements
};

}  // namespace poly8::opt
