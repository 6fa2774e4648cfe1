// Finds the places where an interrupt can enter compiled code.
//
// An interrupt comes in by a vector, runs through any assembly (the dispatchers), and arrives at a gate. A vector is
// a routine that the start-up code names, or an address that the program stores at a fixed place, gives to assembly,
// or lets escape without ever calling it.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "backends/opt/interrupts/routes.hpp"

namespace poly8::opt {

struct Gate {
    FunctionId function = FunctionId::None;
    bool isAtStart = false;
    std::set<SymbolId> labels;
    std::set<AssemblyId> pieces;  // control runs out of these into the compiled code

    // A number for each vector that leads here. One vector does not interrupt itself, unless its handler allows that.
    std::set<int64_t> vectors;
    bool isCertain = false;       // else it may be a callback that only looks like a handler
    bool isRaw = false;           // no dispatcher of the library's has saved the scratch bytes on the way
    bool isLibraryEntry = false;  // a host may call it from its own interrupt

    std::vector<BlockId> blocks(const Module& module) const;  // those that the interrupt can reach
};

struct Handlers {
    std::vector<Gate> gates;
    std::set<AssemblyId> dispatchers;
    // Other functions that assembly or a system may call. The call graph does not show from where.
    std::vector<FunctionId> callbacks;

    std::set<Entry> entered;
    std::map<int64_t, std::set<FunctionId>> functionsBehind;  // by vector: its gates and asmsubs
};

// A quick test, which spares most programs the search.
bool mayHaveHandlers(const Module& module);

// The `explained` entries are known to be called, and are not taken for handlers on weak evidence.
Handlers findHandlers(const Routes& routes, std::set<Entry> explained = {});

}  // namespace poly8::opt
