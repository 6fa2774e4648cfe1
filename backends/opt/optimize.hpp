// The optimizer: rewrites a lowered module in place, as Settings::optimization asks.
//
// The code generators rely on these facts, which hold afterwards at every level:
// - Every function, symbol and block that remains is reachable.
// - Reentrant functions keep their variables in values. A value that is live across a call for which
//   CallGraph::mayReenter holds is the code generator's to save.
// - The traits InInterrupt, Volatile and ReadOnly, and the flag Plain, are right.
#pragma once

#include <span>

#include "backends/ir/module.hpp"
#include "support/pass_printer.hpp"

namespace poly8::opt {

// The passes that only one CPU needs: see cpu_passes.hpp.
class CpuPasses;
const CpuPasses& noCpuPasses();

// Whether -O2 may make the program larger to make it faster. If the image overflows the machine, the driver lowers
// the program again and tries None, and then -Os.
enum class Growth : uint8_t { Budgeted, None };

void optimize(ir::Module& module, const CpuPasses& cpu, Growth growth = Growth::Budgeted, PassPrinter printer = {});

// The passes that it reports to the printer, in the order in which they first run. Those of a CPU are in
// CpuPasses::names().
std::span<const PassName> passNames();

}  // namespace poly8::opt
