// Which narrow values are kept zero-extended in their registers, so that they serve as indices for nothing.
#pragma once

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/m68k/routine.hpp"

namespace poly8::m68k {

// The operand whose register becomes the result's, if the operation then changes only the bytes of its own size.
ir::ValueId carriedOperand(const ir::Function& function, const ir::Instruction& instruction);

// Whether the CPU's sign extension of a word leaves this index of the access right.
bool isShortIndex(const ir::Module& module, const analysis::Ranges& ranges, const ir::Instruction& access,
                  ir::ValueId index);

// By index(ValueId): the size up to which the value's register is zero above the value itself.
std::vector<Size> findExtensions(const ir::Module& module, const ir::Function& function, const analysis::Ranges& ranges,
                                 const std::vector<double>& frequencies);

}  // namespace poly8::m68k
