// Where each of the 6502's IR passes stands in the optimizer's schedule, and why there.
//
// Most of them serve one aim. The 6502 indexes memory by one byte only, from a fixed address (`lda table,x`, 4 cycles)
// or from a pointer in zero page (`lda (pointer),y`, 5 cycles). Any other address is a 16-bit sum made by hand, at some
// 20 cycles. So a loop should run on one byte counter, best one that ends at zero, since `dex` sets the flags itself.
#include "backends/mos6502/prepare/prepare.hpp"

#include "backends/mos6502/floats/floats_in_memory.hpp"
#include "backends/mos6502/floats/rom_floats.hpp"
#include "backends/mos6502/prepare/align_arrays.hpp"
#include "backends/mos6502/prepare/index_by_bytes.hpp"
#include "backends/mos6502/prepare/jam_loops.hpp"
#include "backends/mos6502/prepare/rebase_indexes.hpp"
#include "backends/mos6502/prepare/reduce_strength.hpp"
#include "backends/mos6502/prepare/reverse_loops.hpp"
#include "backends/opt/pass_runner.hpp"

namespace poly8::mos6502 {
namespace prepare {
namespace {

constexpr PassName kPassNames[] = {
    {"6502-jam-loops", "makes one trip do the work of several rows or sections (-O2)"},
    {"6502-reverse-loops", "runs a loop with independent trips down to zero"},
    {"6502-index-by-bytes", "walks through memory with one byte index, a page at a time"},
    {"6502-reduce-strength", "gives products and addresses counters of their own"},
    {"6502-align-arrays", "keeps the most read arrays from crossing pages (-O2)"},
    {"6502-floats-in-memory", "keeps floats whole in variables, and shares the code that copies them"},
    {"6502-rom-floats", "moves floats into and out of the BASIC ROM's accumulators (--floats rom)"},
    {"6502-rebase-indexes", "indexes by a counter's new value once it has stepped"},
};

class PreparePasses final : public CpuPasses {
public:
    std::span<const PassName> names() const override { return kPassNames; }

    // Jamming needs a nest with both of its loops, and unrolling might take the inner one or the bytes. Ranges then
    // narrow the counter of a loop that has become shorter than a page.
    void beforeUnrolling(PassRunner& passes, const CallCounts& calls, Budget& budget) const override {
        if (!passes.policy.mayGrow) return;

        passes.forEachFunction([&](Function& function) {
            const double callCount = calls[index(passes.module[function.symbol].function)];
            const bool jammed = jamLoops(passes.context, function, budget, callCount);
            if (passes.finished("6502-jam-loops", function, jammed)) passes.simplify(function, Effort::WithRanges);
        });
    }

    // Reversal needs a loop with a single counter, and the passes below add more.
    void beforeAddressing(PassRunner& passes, Function& function) const override {
        if (passes.run("6502-reverse-loops", reverseLoops, function)) passes.simplify(function);
    }

    // A byte index is cheaper than a pointer that is stepped, so strength reduction gets only what is left.
    void chooseAddressing(PassRunner& passes, Function& function) const override {
        if (passes.run("6502-index-by-bytes", indexByBytes, function)) passes.simplify(function);
        if (passes.run("6502-reduce-strength", reduceStrength, function)) passes.simplify(function);
    }

    // Only now is it known which loads still name their array and have an index.
    void afterLoops(PassRunner& passes, const CallCounts& calls) const override {
        if (!passes.policy.mayGrow) return;

        alignArrays(passes.module, calls);
        passes.finished("6502-align-arrays");
    }

    // Load forwarding and the promotion of variables would undo this, so it waits until they are done. It adds
    // functions, so the call graph is built anew.
    void assignMemory(PassRunner& passes) const override {
        if (passes.module.settings.romFloats) {
            moveRomFloats(passes.context, passes.callGraph());
            passes.finished("6502-rom-floats");
            return passes.prune();
        }

        if (passes.module.settings.optimization == Optimization::None) return;
        const bool changed = keepFloatsInMemory(passes.context, passes.callGraph());
        if (passes.finished("6502-floats-in-memory", changed)) passes.prune();
    }

    // It depends on the block in which each counter steps, and the simplifier would fold it back.
    void afterSinking(PassRunner& passes, Function& function) const override {
        passes.run("6502-rebase-indexes", rebaseIndexes, function);
    }
};

}  // namespace
}  // namespace prepare

const opt::CpuPasses& preparePasses() {
    static const prepare::PreparePasses passes;
    return passes;
}

}  // namespace poly8::mos6502
