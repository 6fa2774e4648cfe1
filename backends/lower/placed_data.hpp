// Data whose place the source gives: in a block with an address, or straight after a label. The hardware or a pointer
// may reach it without its name, so it is never dropped or moved.
#pragma once

#include <vector>

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The arrays and strings that follow a label with nothing but constants between them; without subs, scalars too.
struct LabelledData {
    const sema::Symbol* label = nullptr;
    std::vector<const sema::Variable*> arrays;
};

std::vector<LabelledData> labelledData(const sema::Block& block);

// Reaches such data in one of the program's own blocks, although nothing names it.
void reachPlacedData(Lowering& lowering, const sema::Block& block);

// For a block whose address is taken. If it has only variables, that is the address of its arrays.
void pinOpeningData(Lowering& lowering, const sema::Block& block);

// Reaches the sub that opens a block, where the program calls that block's address by number.
void reachCalledBlocks(Lowering& lowering);

// Once all is reached: pins the data after each label that is used.
void pinLabelledData(Lowering& lowering);

}  // namespace poly8::lower
