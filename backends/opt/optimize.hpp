// The optimizer: rewrites a lowered module in place, as Settings::optimization asks.
//
// At every level, afterwards: each function and symbol that remains is reachable; Reentrant functions keep their
// variables in values; InInterrupt, Volatile, ReadOnly and Plain are right; and no block is unreachable. A value
// that is live across a call for which CallGraph::mayReenter holds is the code generator's to save.
#pragma once

#include <span>

#include "backends/ir/module.hpp"
#include "support/pass_printer.hpp"

namespace poly8::opt {

// How many bytes -O2 may spend on speed. If the image overflows the machine, the driver tries again from a copy
// of the lowered module with Modest, and then with -Os.
enum class Growth : uint8_t { Generous, Modest };

void optimize(ir::Module& module, Growth growth = Growth::Generous, PassPrinter printer = {});

// The passes that it reports to the printer, in the order in which they first run.
std::span<const PassName> passNames();

}  // namespace poly8::opt
