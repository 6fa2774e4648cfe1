// A summary of one piece of inline assembly: where control goes in it, and how it uses the names in it. Lowering gets
// it from the assembler. The optimizer, which cannot read assembly, uses it to find the interrupt handlers and all that
// they run and touch.
#pragma once

#include <string>
#include <vector>

#include "backends/ir/function.hpp"

namespace poly8::ir {

struct AssemblyFlow {
    // A label that assembly defines has no Symbol. It is matched by the last part of its name: `loop` for `sub.loop`.
    struct Label {
        std::string name;
        bool runsToEnd = false;  // no jump or return stands between it and the end of the piece
    };

    // The program's symbols that it names, with aliases resolved.
    std::vector<SymbolId> calls;  // by a call, a jump or a branch
    std::vector<SymbolId> takes;  // as an address: `#<name`, `.word name`
    std::vector<SymbolId> reads;
    std::vector<SymbolId> readsFirst;  // before any write to them in the text, so the value comes from outside
    std::vector<SymbolId> writes;

    // Labels of this piece, or of other assembly.
    std::vector<Label> codeLabels;  // those that it defines in front of an instruction
    std::vector<std::string> calledLabels;
    std::vector<std::string> takenLabels;

    bool isProgramsOwn = false;  // the user wrote it: it is neither the library's nor the compiler's
    bool fallsThrough = true;    // its last statement is no jump or return
    bool hasCode = false;        // it has instructions, and not only data

    // Each of these says that some instruction in it does so.
    bool returns = false;
    bool jumpsOut = false;           // to a place that it does not define, and not by a call
    bool jumpsIndirectly = false;    // or calls so
    bool endsInterrupt = false;      // rti, rte
    bool masksInterrupts = false;    // sei
    bool unmasksInterrupts = false;  // cli, or a lower mask on the 68000
    bool setsDecimalMode = false;    // sed
    bool usesScratchBytes = false;   // names P8ZP_SCRATCH_B1 or another of Prog8's zero page temporaries

    bool leaves() const { return returns || jumpsOut; }
};

}  // namespace poly8::ir
