// Decimal mode, as a property of the source and not of the CPU.
//
// With its decimal flag set, a 6502 adds and subtracts in BCD. Compiled code cannot run so, since its loop counters and
// addresses are sums too, and since the optimizer folds and moves sums freely. So the flag stays clear. Instead, the
// program's own sums and differences between `bcd.setbcd` or `sed` and `bcd.clearbcd` or `cld` become calls of the
// library, on every CPU, and the real flag is set only around the program's own machine code.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The variable to which `bcd.setbcd` and `bcd.clearbcd` store. It stays only if some sum can run in both modes.
SymbolId decimalModeVariable(Lowering& lowering);

// Reaches the library routines that applyDecimalMode will call. This belongs to the first phase of lowering.
void reachDecimalHelpers(Lowering& lowering);

void applyDecimalMode(Lowering& lowering);

}  // namespace poly8::lower
