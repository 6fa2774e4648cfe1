// The optimizer's schedule: which passes run, in which order, and why there. Schedule::run() is the table of contents.
//
// The schedule is fixed and never iterates to a fixed point, and each step is about linear in the size of the program.
// Most passes leave dead code and foldable operations behind, and count on the simplifier to run after them.
//
// Terms:
// - `passes.run()` runs a pass on a function, and `passes.finished()` reports one that was run directly. Both print and
//   verify, and say whether anything changed. prune() also rebuilds the call graph.
// - forEachFunction() visits the ordinary subs (the kind Code) but for those that contain assembly or are entered at a
//   label. Those get only the simplifier.
// - In the Policy, `eightBit` means the 6502, `interpreted` the VM, and neither of them the 68000. `forSpeed` is -O2,
//   and `mayGrow` is -O2 with leave to make the program larger.
// - Prog8's locals are static. A Reentrant sub is one whose recursive calls must each have their own.
// - Provenance is which variables each pointer may reach, as a mask of regions, which are groups of variables. It gives
//   Plain, the flag of an access that no device or handler shares, and ReadOnly, the trait of data that is never
//   written.
// - `cpu` has the passes of one CPU. Only the 6502 has any.
#include "backends/opt/optimize.hpp"

#include <optional>
#include <vector>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/budget.hpp"
#include "backends/opt/cpu_passes.hpp"
#include "backends/opt/interrupts/interrupts.hpp"
#include "backends/opt/loops/hoist_invariants.hpp"
#include "backends/opt/loops/promote_in_loops.hpp"
#include "backends/opt/loops/replace_exit_tests.hpp"
#include "backends/opt/loops/rotate_loops.hpp"
#include "backends/opt/loops/unroll.hpp"
#include "backends/opt/pass_runner.hpp"
#include "backends/opt/program/call_ranges.hpp"
#include "backends/opt/program/clone_for_constants.hpp"
#include "backends/opt/program/fold_functions.hpp"
#include "backends/opt/program/inline_calls.hpp"
#include "backends/opt/program/promote.hpp"
#include "backends/opt/program/provenance.hpp"
#include "backends/opt/program/prune.hpp"
#include "backends/opt/program/signatures.hpp"
#include "backends/opt/program/writable_data.hpp"
#include "backends/opt/rewrite/renumber.hpp"
#include "backends/opt/scalar/convert_branches.hpp"
#include "backends/opt/scalar/dead_stores.hpp"
#include "backends/opt/scalar/forward_loads.hpp"
#include "backends/opt/scalar/hoist_common.hpp"
#include "backends/opt/scalar/hoist_stores.hpp"
#include "backends/opt/scalar/sink.hpp"
#include "backends/opt/scalar/tail_recursion.hpp"
#include "backends/opt/scalar/thread_jumps.hpp"
#include "backends/opt/simplify/simplify_control_flow.hpp"

namespace poly8::opt {
namespace {

constexpr PassName kPassNames[] = {
    {"prune", "removes the subs and variables that nothing reaches"},
    {"promote-variables", "turns variables into SSA values"},
    {"simplify", "folds constants, numbers values, narrows types, removes dead code and empty blocks"},
    {"separate-interrupts", "finds the handlers, copies the subs that they share, and makes shared variables volatile"},
    {"remove-tail-recursion", "turns a sub's last call of itself into a loop"},
    {"fold-functions", "merges subs that differ only in name (-Os)"},
    {"simplify-signatures", "drops constant and unused parameters and unused results"},
    {"inline-small-calls", "inlines where that makes the program smaller"},
    {"inline-hot-calls", "inlines for speed, within the budget (-O2)"},
    {"clone-for-constants", "copies a sub for calls that pass the same constants (-O2)"},
    {"record-provenance", "notes what each pointer can reach, and which data is never written"},
    {"forward-loads", "replaces a load by the value last loaded or stored there"},
    {"thread-jumps", "sends an edge past a branch whose outcome is known on it"},
    {"remove-dead-stores", "removes stores that are overwritten before any read"},
    {"hoist-stores", "stores the items of a list before the work of its later items"},
    {"propagate-ranges", "carries ranges through calls and variables"},
    {"rotate-loops", "moves a loop's test from its top to its bottom"},
    {"promote-in-loops", "keeps variables in values while a loop runs (68000, VM)"},
    {"unroll-fully", "replaces a loop of a few known trips by copies of its body"},
    {"hoist-common-code", "computes before a branch what both of its arms begin with"},
    {"convert-branches", "turns a choice between n and n + 1 into arithmetic"},
    {"hoist-invariants", "moves before a loop what is the same on every trip"},
    {"replace-exit-tests", "drops a counter that only ends its loop for a cheaper test (6502, VM)"},
    {"unroll-partly", "tests a loop's counter once in several trips (-O2)"},
    {"sink", "moves operations down to the blocks that need them"},
    {"simplify-control-flow", "removes the empty blocks that the loop passes and sinking leave"},
    {"renumber", "puts blocks and values in order for the code generator"},
    {"guard-interrupts", "makes handlers save the working storage that they still share"},
};

// One round threads an edge past one branch, which can decide the next branch for the next round. A longer chain
// keeps its remaining branches.
constexpr int kMostThreadingRounds = 3;

// Inlining and cloning come first and could spend the whole budget, so one part in this many is held back for loops.
constexpr int kBudgetPartsPerLoopShare = 3;

class Schedule {
public:
    Schedule(Module& module, const CpuPasses& cpu, Growth growth, PassPrinter printer)
        : module(module),
          cpu(cpu),
          passes(module, growth, printer),
          policy(passes.policy),
          context(passes.context),
          optimizes(module.settings.optimization != Optimization::None) {}

    void run() {
        // First, since a local that has become a value cannot be shared with an interrupt handler.
        enterSsaForm();

        // Before any pass that assumes that memory changes only where the IR says so.
        Interrupts interrupts(context);
        interrupts.separate();
        passes.finished("separate-interrupts");

        // From the outside in: inlining shows a sub its constants and its variables' only users, and scalar
        // optimization then shows the loop passes their counters and trip counts.
        if (optimizes) {
            optimizeAcrossCalls();
            optimizeFunctions();
            optimizeLoops();
        }

        passes.prune();

        // The 6502 puts its floats into memory here, where no later pass undoes it. Provenance sees the new accesses.
        cpu.assignMemory(passes);
        recordFinalProvenance();
        if (optimizes) passes.forEachFunction([&](Function& function) { finishFunction(function); });

        // Last, so that a handler saves only the storage that is still shared after all that.
        interrupts.guard();
        passes.finished("guard-interrupts");
    }

private:
    // Even -O0 does this for some functions. A Reentrant one is correct only with its variables in values. The library
    // is included so that an interrupt handler's copies of its subs share no variables with the originals.
    void enterSsaForm() {
        std::vector<bool> chosen(module.functions.size());
        for (const FunctionId id : module.functionIds()) {
            if (module[id].kind == FunctionKind::Code) removeUnreachableBlocks(module[id]);
            chosen[index(id)] = optimizes || module[id].is(Reentrant | FromLibrary);
        }

        // Code that never runs must not count as a user of a variable, which would keep it in memory.
        passes.prune();
        promoteVariables(module, passes.callGraph(), chosen);
        passes.finished("promote-variables");

        for (const FunctionId id : module.functionIds())
            if (chosen[index(id)] && module[id].kind == FunctionKind::Code) passes.simplify(module[id]);
    }

    void optimizeAcrossCalls() {
        // When a run-time check fails, the VM prints the active subs, so each call must stay a call of its own sub.
        const bool keepsStackTraces = policy.interpreted && module.settings.checks;

        // First, because a sub that no longer calls itself can be inlined.
        if (!keepsStackTraces)
            passes.forEachFunction(
                [&](Function& function) { passes.run("remove-tail-recursion", removeTailRecursion, function); });
        passes.prune();

        // Before constant arguments make equal subs differ. -O2 prefers those specialized versions.
        if (!policy.forSpeed && !keepsStackTraces) {
            const bool folded = foldIdenticalFunctions(module, passes.callGraph());
            if (passes.finished("fold-functions", folded)) passes.prune();
        }

        propagateConstantsAndInline();
        if (policy.mayGrow) spendBudgetOnCalls();
    }

    void propagateConstantsAndInline() {
        std::vector<size_t> parameterCounts;
        for (const Function& function : module.functions)
            parameterCounts.push_back(function.signature.parameters.size());

        const ChangedFunctions changed = simplifySignatures(context, passes.callGraph());
        cleanUpAfter("simplify-signatures", changed);

        // A sub that has lost a parameter may now know its value, and shrink. The inliner must see that true size,
        // unless the sub has a single call, which is inlined whatever the size.
        for (const FunctionId id : changed) {
            if (module[id].removed) continue;
            const bool lostParameter = module[id].signature.parameters.size() < parameterCounts[index(id)];
            if (lostParameter && passes.callGraph().callCount(id) > 1) passes.simplify(module[id], greatestEffort());
        }

        cleanUpAfter("inline-small-calls", inlineSmallCalls(context, passes.callGraph()));
    }

    // The budget is set here, when the inlining that costs nothing is done and the program has about its -Os size.
    void spendBudgetOnCalls() {
        std::vector<double> calls = callFrequencies(module, passes.callGraph());
        budget = growthBudget(module, policy, calls);
        const int heldForLoops = budget.bytes / kBudgetPartsPerLoopShare;
        budget.bytes -= heldForLoops;

        const ChangedFunctions inlined = inlineHotCalls(context, passes.callGraph(), calls, budget);
        cleanUpAfter("inline-hot-calls", inlined);
        if (!inlined.empty()) calls = callFrequencies(module, passes.callGraph());

        // Cloning serves the calls that were not worth inlining.
        const bool cloned = cloneForConstants(context, passes.callGraph(), calls, budget);
        if (passes.finished("clone-for-constants", cloned)) passes.prune();
        budget.bytes += heldForLoops;

        // A clone gets its constants only from simplify-signatures, and both passes leave subs with fewer callers.
        if (cloned || !inlined.empty()) propagateConstantsAndInline();
    }

    void optimizeFunctions() {
        // Again, because inlining leaves many globals with a single user.
        promoteVariables(module, passes.callGraph());
        passes.finished("promote-variables");

        // What pointers reach and what calls touch: the alias analysis of all the passes on memory.
        recordProvenance(module, AddressFlow(module, passes.callGraph()));
        passes.finished("record-provenance");
        effects.emplace(module, passes.callGraph());
        context.effects = &*effects;

        passes.forEachFunction([&](Function& function) {
            optimizeScalars(function, greatestEffort());

            // After the simplifier, which joins the blocks that inlining has left and shortens what computes an item.
            passes.run("hoist-stores", hoistStores, function);
        });
        passes.prune();

        // Each function now knows its own ranges best. Passed on, they may show more parameters to be constants or
        // bytes.
        propagateRanges(module, passes.callGraph());
        passes.finished("propagate-ranges");
        passes.finished("simplify-signatures", !simplifySignatures(context, passes.callGraph()).empty());

        passes.forEachFunction([&](Function& function) {
            passes.simplify(function, Effort::WithRanges);

            // After ranges, which often prove the first test of a loop, and before the passes of optimizeLoops(),
            // most of which need the test in the latch.
            if (passes.run("rotate-loops", rotateLoops, function)) passes.simplify(function, Effort::WithRanges);

            // Before the counters are looked for: a global that counts becomes one. The 6502 has no register for it.
            if (!policy.eightBit && passes.run("promote-in-loops", promoteInLoops, function))
                passes.simplify(function, Effort::WithRanges);
        });
    }

    void optimizeScalars(Function& function, Effort effort) {
        // First, because the simplifier and its ranges cannot see through memory.
        passes.run("forward-loads", forwardLoads, function);
        passes.simplify(function, effort);

        for (int round = 0; round < kMostThreadingRounds; ++round) {
            if (!passes.run("thread-jumps", threadJumps, function)) break;
            passes.simplify(function);
        }

        // Again, since addresses have been folded and paths separated. A store may have lost its last reader by that.
        const bool forwarded = passes.run("forward-loads", forwardLoads, function);
        const bool removed = passes.run("remove-dead-stores", removeDeadStores, function);
        if (forwarded || removed) passes.simplify(function);
    }

    void optimizeLoops() {
        // Without a budget only changes that shrink the code are made, and how often a sub runs does not matter.
        std::vector<double> calls(module.functions.size(), 1);
        if (policy.mayGrow) calls = callFrequencies(module, passes.callGraph());

        cpu.beforeUnrolling(passes, calls, budget);

        // Before any loop is fitted to the CPU. The copies have constant counters, and so are worth a scalar round.
        const ChangedFunctions unrolled = unrollLoops(context, calls, budget, Unrolling::Full);
        passes.finished("unroll-fully", !unrolled.empty());
        for (const FunctionId id : unrolled) optimizeScalars(module[id], Effort::WithRanges);

        // From here on, a load may be hoisted past the test that keeps its index inside its array.
        context.indexesAreInBounds = false;
        passes.forEachFunction([&](Function& function) { fitLoopsToCpu(function); });

        // Partial unrolling comes last, so that it copies the final body and weighs the final test. On the 68000, the
        // one CPU that does not choose addressing here, it unrolls only to make word accesses aligned. That always
        // pays, so the budget's threshold of gain is dropped.
        context.addressingIsChosen = choosesAddressing();
        if (!choosesAddressing()) budget.leastGainPerByte = 0;
        if (policy.mayGrow) {
            const ChangedFunctions changed = unrollLoops(context, calls, budget, Unrolling::Partial);
            passes.finished("unroll-partly", !changed.empty());
            for (const FunctionId id : changed) passes.simplify(module[id]);
        }

        cpu.afterLoops(passes, calls);
    }

    void fitLoopsToCpu(Function& function) {
        // The flag is about one function at a time, and may still be set from the one before.
        context.addressingIsChosen = false;

        // In this order: hoisting what two arms share can leave them short enough to convert. Both come after jump
        // threading, which needs the branches, and make more code run on every trip, where hoisting is safe.
        const bool hoisted = passes.run("hoist-common-code", hoistCommonCode, function);
        const bool converted = passes.run("convert-branches", convertBranches, function);
        if (hoisted || converted) passes.simplify(function);

        // Before the passes on counters, which take a value for invariant only if it is defined outside the loop.
        passes.run("hoist-invariants", hoistInvariants, function);
        cpu.beforeAddressing(passes, function);

        context.addressingIsChosen = choosesAddressing();
        cpu.chooseAddressing(passes, function);

        // Once the accesses have pointers of their own, the source's counter often serves only to end the loop.
        if (choosesAddressing()) passes.run("replace-exit-tests", replaceExitTests, function);
        passes.simplify(function);
    }

    // At every level, since the code generators and the layout rely on Plain and ReadOnly. After optimization it is
    // also needed again: accesses have traded their symbols for pointers, whose regions are not yet known.
    void recordFinalProvenance() {
        const AddressFlow flow(module, passes.callGraph());
        if (module.settings.romable) explainWritableData(module, flow);
        recordProvenance(module, flow);
        passes.finished("record-provenance");

        // The effects of calls were summarized by the old regions, which this has just assigned anew.
        context.effects = nullptr;
    }

    // Sinking comes after all hoisting and value numbering, so that it sees each operation's final uses.
    void finishFunction(Function& function) {
        passes.run("sink", sinkInstructions, function);
        passes.finished("simplify-control-flow", function, simplifyControlFlow(function));
        cpu.afterSinking(passes, function);

        renumber(function);
        passes.finished("renumber", function);
    }

    // After a pass on the module. The first pruning saves simplifying subs that have lost their last call; the second
    // removes those whose last call the simplifier has found dead.
    void cleanUpAfter(std::string_view pass, const ChangedFunctions& changed) {
        if (!passes.finished(pass, !changed.empty())) return;

        passes.finished("prune", pruneSymbols(module));
        for (const FunctionId id : changed)
            if (!module[id].removed) passes.simplify(module[id]);
        passes.prune();
    }

    // Guessing that a word fits a byte takes time, and only pays where a byte is cheaper than a word.
    Effort greatestEffort() const { return policy.eightBit ? Effort::WithByteGuesses : Effort::WithRanges; }

    // The 68000's code generator chooses its loops' pointers and counters itself, and wants them in the plain form.
    bool choosesAddressing() const { return policy.eightBit || policy.interpreted; }

    Module& module;
    const CpuPasses& cpu;
    PassRunner passes;
    const Policy& policy;
    Context& context;
    const bool optimizes;  // -Os or -O2
    Budget budget;         // empty unless Policy::mayGrow
    std::optional<Effects> effects;
};

}  // namespace

const CpuPasses& noCpuPasses() {
    static const CpuPasses none;
    return none;
}

void optimize(Module& module, const CpuPasses& cpu, Growth growth, PassPrinter printer) {
    Schedule(module, cpu, growth, printer).run();
}

std::span<const PassName> passNames() { return kPassNames; }

}  // namespace poly8::opt
