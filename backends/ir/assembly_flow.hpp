// Where control goes in a piece of assembly, and how it uses the names in it. The optimizer needs this to tell what
// can run in an interrupt.
#pragma once

#include <string>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::ir {

struct AssemblyFlow {
    // Assembly's own labels are no symbols. They go by the last part of their names.
    struct Label {
        std::string name;
        bool runsToEnd = false;  // no jump or return stands between it and the end of the piece
    };

    std::vector<SymbolId> calls;  // by a call, a jump or a branch
    std::vector<SymbolId> takes;  // as an address: `#<name`, `.word name`
    std::vector<SymbolId> reads;
    std::vector<SymbolId> readsFirst;  // above any write to them
    std::vector<SymbolId> writes;

    std::vector<Label> codeLabels;  // those that it defines in front of an instruction
    std::vector<std::string> calledLabels;
    std::vector<std::string> takenLabels;

    bool isProgramsOwn = false;  // neither the library's nor the compiler's
    bool fallsThrough = true;
    bool hasCode = false;
    bool returns = false;
    bool jumpsOut = false;  // to a place that it does not define
    bool jumpsIndirectly = false;
    bool endsInterrupt = false;    // rti, rte
    bool masksInterrupts = false;  // sei
    bool unmasksInterrupts = false;
    bool setsDecimalMode = false;
    bool usesScratchBytes = false;  // P8ZP_SCRATCH_B1 and its kin

    bool leaves() const { return returns || jumpsOut; }
};

}  // namespace poly8::ir
