// Data whose place the source gives: in a block with an address, or straight after a label. Hardware or a pointer may
// reach it without its name, so it is output even if nothing names it, and is not moved.
//
//     sprites $2000 {                     levels:                         ; read through &levels
//         ubyte[64] ship = [ ... ]            ubyte[] first = [ ... ]
//     }                                       ubyte[] second = [ ... ]
//
// docs/memory.md states the rules for users.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The arrays and strings that follow a label with nothing but constants between them. In a block without subs, scalars
// with initial values count too.
struct LabelledData {
    const sema::Symbol* label = nullptr;
    std::vector<const sema::Variable*> variables;
};

std::vector<LabelledData> labelledData(const sema::Block& block);

// Reaches both kinds of data in one of the program's own blocks.
void reachPlacedData(Lowering& lowering, const sema::Block& block);

// For a block whose address is taken. If it has only variables, that is the address of its arrays.
void pinOpeningData(Lowering& lowering, const sema::Block& block);

// Reaches the sub that opens a block with an address, where the program calls that address by number.
void reachBlocksCalledByAddress(Lowering& lowering);

// Once all is reached: keeps in place the data after the labels that are used.
void pinLabelledData(Lowering& lowering);

}  // namespace poly8::lower
