// The places in the optimizer's schedule where a code generator may run IR passes of its own. Such passes cannot wait
// until the optimizer is done, because the common passes must clean up after them, or share the budget with them.
//
// The driver hands the generator's CpuPasses to optimize(), so the optimizer depends on no generator. The hooks are
// declared in the order in which they run. Only assignMemory() is called at -O0. Each does nothing unless it is
// overridden.
#pragma once

#include <span>
#include <vector>

#include "backends/ir/function.hpp"
#include "support/pass_printer.hpp"

namespace poly8::opt {

class PassRunner;
struct Budget;

class CpuPasses {
public:
    // By index(FunctionId): estimated calls in one run of the program.
    using CallCounts = std::vector<double>;

    virtual ~CpuPasses() = default;

    // The passes that the hooks report to the printer, in the order in which they first run.
    virtual std::span<const PassName> names() const { return {}; }

    // Loops are rotated and still nested as in the source. No loop pass has spent any of the budget.
    virtual void beforeUnrolling(PassRunner&, const CallCounts&, Budget&) const {}

    // For each function, once its invariants are hoisted. The simplifier still folds sums into accesses.
    virtual void beforeAddressing(PassRunner&, ir::Function&) const {}

    // For each function: the place to choose its loops' pointers and indexes, which the simplifier then leaves alone.
    virtual void chooseAddressing(PassRunner&, ir::Function&) const {}

    // No loop changes any more.
    virtual void afterLoops(PassRunner&, const CallCounts&) const {}

    // The call graph is final and up to date, and the simplifier will not run again: the place to put values into
    // memory. What is added here is still seen by the last analysis of addresses and by the interrupt guards.
    virtual void assignMemory(PassRunner&) const {}

    // For each function, once every instruction is in its final block.
    virtual void afterSinking(PassRunner&, ir::Function&) const {}
};

}  // namespace poly8::opt
