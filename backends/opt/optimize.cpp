// The schedule of the passes. It is fixed, and each step is about linear in the size of the program.
#include "backends/opt/optimize.hpp"

#include <algorithm>

#include "backends/analysis/program/address_flow.hpp"
#include "backends/ir/edit.hpp"
#include "backends/ir/verify.hpp"
#include "backends/opt/for_6502/align_arrays.hpp"
#include "backends/opt/interrupts/interrupts.hpp"
#include "backends/opt/loops/shaped_loops.hpp"
#include "backends/opt/program/writers.hpp"
#include "support/internal_error.hpp"

namespace poly8::opt {
namespace {

constexpr int kMostThreadingRounds = 3;
// What -O2 may add: some bytes, and a share of the program. Each byte must gain this share of the estimated time.
constexpr int kLeastBudget = 450;
constexpr int kBudgetPercent = 15;
constexpr double kLeastGainPerByte = 2e-5;

bool isFree(const Function& function) { return function.kind == FunctionKind::Code && !function.is(Pinned); }

class Optimizer {
public:
    Optimizer(Module& module, Growth growth)
        : module(module), policy(module, growth), context{.module = module, .policy = policy, .trustsIndexes = true} {}

    void run() {
        const bool optimizes = module.settings.optimization != Optimization::None;
        enterSsaForm(optimizes);
        Interrupts interrupts(context);
        interrupts.separate();
        check("separating interrupts");
        if (optimizes) {
            mergeFunctions();
            improveFunctions();
            improveLoops();
        }
        prune();
        if (optimizes && policy.bytewise && keepFloatsInMemory(context, *graph)) {
            check("keeping floats in memory");
            prune();
        }
        const AddressFlow flow(module, *graph);
        if (module.settings.romable) explainWritableData(module, flow);
        recordProvenance(module, flow);
        context.effects = nullptr;
        if (optimizes) forEachFunction([&](Function& function) { finish(function); });
        interrupts.guard();
        check("optimizing");
    }

private:
    // The library is optimized a little even at -O0, so that an interrupt handler's copies share no variables.
    void enterSsaForm(bool everywhere) {
        std::vector<bool> chosen(module.functions.size());
        for (const FunctionId id : module.functionIds()) {
            if (module[id].kind == FunctionKind::Code) removeUnreachableBlocks(module[id]);
            chosen[index(id)] = everywhere || module[id].is(Reentrant | FromLibrary);
        }
        prune();
        promoteVariables(module, *graph, chosen);
        check("promoting variables");
        for (const FunctionId id : module.functionIds())
            if (chosen[index(id)] && module[id].kind == FunctionKind::Code) clean(module[id]);
    }

    void mergeFunctions() {
        const bool keepsTraces = policy.interpreted && module.settings.checks;
        if (!keepsTraces)
            forEachFunction(
                [&](Function& function) { apply(removeTailRecursion, function, "removing tail recursion"); });
        prune();
        if (!policy.forSpeed && !keepsTraces && foldIdenticalFunctions(module, *graph)) prune();
        propagateConstants();
        settle(inlineSmallCalls(context, *graph), "inlining");
        if (!policy.generous) return;
        const std::vector<double> calls = callFrequencies(module, *graph);
        setBudget(calls);
        const int reserved = budget.bytes / 3;  // for loops
        budget.bytes -= reserved;
        const Changed inlined = inlineHotCalls(context, *graph, calls, budget);
        settle(inlined, "inlining hot calls");
        const bool cloned =
            cloneForConstants(context, *graph, inlined.empty() ? calls : callFrequencies(module, *graph), budget);
        if (cloned) prune();
        budget.bytes += reserved;
        if (cloned || !inlined.empty()) propagateConstants();
        if (cloned || !inlined.empty()) settle(inlineSmallCalls(context, *graph), "inlining again");
    }

    // A function that now knows an argument is simplified in depth, so that inlining sees its true size.
    void propagateConstants() {
        std::vector<size_t> counts;
        for (const Function& function : module.functions) counts.push_back(function.signature.parameters.size());
        const Changed changed = simplifySignatures(context, *graph);
        settle(changed, "simplifying signatures");
        for (const FunctionId id : changed)
            if (!module[id].removed && module[id].signature.parameters.size() < counts[index(id)] &&
                graph->callCount(id) > 1)
                clean(module[id], deepest());
    }

    Depth deepest() const { return policy.bytewise ? Depth::WithGuesses : Depth::WithRanges; }

    void improveFunctions() {
        promoteVariables(module, *graph);
        check("promoting globals");
        recordProvenance(module, AddressFlow(module, *graph));
        effects.emplace(module, *graph);
        context.effects = &*effects;
        forEachFunction([&](Function& function) { improve(function, deepest()); });
        prune();
        propagateRanges(module, *graph);
        simplifySignatures(context, *graph);
        check("propagating ranges");
        forEachFunction([&](Function& function) {
            clean(function, Depth::WithRanges);
            if (onLoops(rotateLoops, function, "rotating loops")) clean(function, Depth::WithRanges);
            if (!policy.bytewise && onLoops(promoteInLoops, function, "promoting in loops"))
                clean(function, Depth::WithRanges);
        });
    }

    void improve(Function& function, Depth depth) {
        apply(forwardLoads, function, "forwarding loads");
        clean(function, depth);
        for (int round = 0; round < kMostThreadingRounds && apply(threadJumps, function, "threading jumps"); ++round)
            clean(function);
        const bool forwarded = apply(forwardLoads, function, "forwarding loads");
        if (apply(removeDeadStores, function, "removing dead stores") || forwarded) clean(function);
    }

    void improveLoops() {
        std::vector<double> calls(module.functions.size(), 1);
        if (policy.generous) calls = callFrequencies(module, *graph);
        for (const FunctionId id : module.functionIds())
            if (policy.generous && policy.bytewise && isFree(module[id]) &&
                jamLoops(context, module[id], budget, calls[index(id)]))
                clean(module[id], Depth::WithRanges);
        for (const FunctionId id : unrollLoops(context, calls, budget, Unrolling::Whole))
            improve(module[id], Depth::WithRanges);
        context.trustsIndexes = false;
        forEachFunction([&](Function& function) { fitLoops(function); });
        // The 68000's code generator fits loops to its CPU by itself. Here they are unrolled only to align their words,
        // which always pays.
        context.keepsAddresses = policy.bytewise || policy.interpreted;
        if (!context.keepsAddresses) budget.leastGainPerByte = 0;
        if (policy.generous)
            for (const FunctionId id : unrollLoops(context, calls, budget, Unrolling::Partial)) clean(module[id]);
        if (policy.generous && policy.bytewise) alignArrays(module, calls);
    }

    // Accesses trade their symbols for pointers here, after which their regions are out of date.
    void fitLoops(Function& function) {
        context.keepsAddresses = false;
        const bool hoisted = apply(hoistCommonCode, function, "hoisting common code");
        if (apply(convertBranches, function, "converting branches") || hoisted) clean(function);
        onLoops(hoistInvariants, function, "hoisting invariants");
        if (policy.bytewise && onLoops(reverseLoops, function, "reversing loops")) clean(function);
        context.keepsAddresses = policy.bytewise || policy.interpreted;
        if (policy.bytewise && onLoops(indexByBytes, function, "indexing by bytes")) clean(function);
        if (policy.bytewise && onLoops(reduceStrength, function, "reducing strength")) clean(function);
        if (context.keepsAddresses) onLoops(recountLoops, function, "recounting loops");
        clean(function);
    }

    void finish(Function& function) {
        apply(sinkInstructions, function, "sinking");
        simplifyControlFlow(function);
        if (policy.bytewise) apply(rebaseIndexes, function, "rebasing indexes");
        renumber(function);
    }

    void setBudget(const std::vector<double>& calls) {
        int size = 0;
        double time = 0;
        for (const FunctionId id : module.functionIds()) {
            const Function& function = module[id];
            if (function.kind != FunctionKind::Code) continue;
            const Dominators dominators(function);
            const std::vector<double> runs = blockFrequencies(function, dominators, Loops(function, dominators));
            size += policy.sizeOf(function);
            for (const BlockId block : dominators.order())
                time += calls[index(id)] * runs[index(block)] * policy.timeOf(function, block);
        }
        const int scale = policy.bytewise ? 1 : 3;
        budget = {scale * (kLeastBudget + size * kBudgetPercent / 100), time * kLeastGainPerByte / scale};
    }

    void prune() {
        pruneSymbols(module);
        graph.emplace(module);
    }

    void settle(const Changed& changed, std::string_view stage) {
        if (changed.empty()) return;
        check(stage);
        pruneSymbols(module);
        for (const FunctionId id : changed)
            if (!module[id].removed) clean(module[id]);
        prune();
    }

    template <typename Action>
    void forEachFunction(Action action) {
        for (const FunctionId id : module.functionIds()) {
            shaped.reset();
            if (isFree(module[id])) action(module[id]);
        }
        shaped.reset();
    }

    bool apply(bool (*pass)(const Context&, Function&), Function& function, std::string_view stage) {
        noteProgress(module[function.symbol].span);
        const bool changed = pass(context, function);
        if (changed) noteChange(function, stage);
        return changed;
    }

    bool onLoops(bool (*pass)(const Context&, Function&, const ShapedLoops&), Function& function,
                 std::string_view stage) {
        noteProgress(module[function.symbol].span);
        if (!shaped && function.blocks.size() > 1) shaped.emplace(module, function);
        const bool changed = shaped && !shaped->loops.all().empty() && pass(context, function, *shaped);
        if (changed) noteChange(function, stage);
        return changed;
    }

    void clean(Function& function, Depth depth = Depth::Quick) {
        noteProgress(module[function.symbol].span);
        tidy(context, function, depth);
        noteChange(function, "simplifying");
    }

    void noteChange(const Function& function, std::string_view stage) {
        shaped.reset();
        if (module.settings.verify) verify(module, function, stage);
    }

    void check(std::string_view stage) const {
        if (module.settings.verify) verify(module, stage);
    }

    Module& module;
    const Policy policy;
    Context context;
    Budget budget;
    std::optional<CallGraph> graph;
    std::optional<Effects> effects;
    std::optional<ShapedLoops> shaped;  // of the function in hand, until it changes
};

}  // namespace

void optimize(Module& module, Growth growth, PassPrinter /*printer*/) { Optimizer(module, growth).run(); }

std::span<const PassName> passNames() { return {}; }

}  // namespace poly8::opt
