// Decides which bytes and words are kept zero-extended in their registers. The 68000 indexes by a word or a long only,
// so a byte index otherwise needs widening at every use.
#pragma once

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/m68k/form/routine.hpp"

namespace poly8::m68k {

// Whether an unsigned word can be the index of the load or store as it is. The CPU sign-extends a word index, which is
// right only below $8000.
bool isShortIndex(const ir::Module& module, const analysis::Ranges& ranges, const ir::Instruction& access,
                  ir::ValueId index);

// By index(ValueId): the size up to which the value's register is to be zero above the value. That is the value's own
// size if it is not extended. `frequencies` is by block.
std::vector<Size> findExtensions(const ir::Module& module, const ir::Function& function, const analysis::Ranges& ranges,
                                 const std::vector<double>& frequencies);

}  // namespace poly8::m68k
