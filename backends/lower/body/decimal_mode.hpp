// Decimal mode as a property of the source. Compiled code never runs with the 6502's decimal flag set, since its loop
// counters and addresses are sums too, and the optimizer folds and moves sums freely. Instead, the program's own sums
// and differences between `bcd.setbcd` or `sed` and `bcd.clearbcd` or `cld` become calls of the library, and the flag
// is set only around the program's machine code.
#pragma once

#include "backends/lower/lowering.hpp"

namespace poly8::lower {

// The variable to which `bcd.setbcd` and `bcd.clearbcd` store. It stays only where a sum can run in both modes.
SymbolId decimalModeVariable(Lowering& lowering);

// Reaches the library routines that applyDecimalMode will call. This belongs to the first step of lowering.
void reachDecimalHelpers(Lowering& lowering);

void applyDecimalMode(Lowering& lowering);

}  // namespace poly8::lower
