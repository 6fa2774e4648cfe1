// Decides which calls to inline. splice_calls.cpp does the copying.
//
// Memory is scarce on these machines, so there are two passes. inlineSmallCalls() takes the calls whose inlining costs
// no bytes: the body is no larger than the call, or the callee has so few calls that removing it pays for the copies.
// inlineHotCalls() treats the rest as a knapsack problem, and fills the budget greedily by time gained per byte.
//
// Both inline into callees before their callers, so a body is copied with its own calls already inlined. Sizes and
// times are Policy's estimates. The limits below are judgements, not properties of a CPU, and reaching one only leaves
// a call.
//
// Terms. Policy is the cost model for the CPU, and the *budget* is the bytes by which the program may grow for speed. A
// Pinned function contains assembly or is entered at a label. Its insides must stay as they are, so it is never
// inlined, and takes next to nothing itself. One that SwitchesTasks yields to another coroutine. Any kind but Code is
// assembly or lies in ROM. A Goto is a jump out of its function. A *hidden* caller has no Call in the IR, and keeps the
// original alive. gains.ofCall() estimates the size and the time of what would fold in the body, given a call's
// constant arguments.
#include "backends/opt/program/inline_calls.hpp"

#include <algorithm>

#include "backends/analysis/function/loops.hpp"
#include "backends/opt/program/constant_gain.hpp"
#include "backends/opt/program/splice_calls.hpp"
#include "backends/opt/simplify/simplify_function.hpp"

namespace poly8::opt {
namespace {

// In instructions. Without a limit, all subs that are called once would end up in main.start, and compile time grows
// with the size of a function. Beyond it, a caller takes only bodies that are no larger than their calls.
constexpr size_t kLargestCaller = 1500;

// In instructions. A caller below this is a mere wrapper, which may take a callee of any size that only it calls, since
// the result is hardly larger than that callee already is.
constexpr size_t kSmallestNonWrapper = 16;

// In bytes. A larger body is not copied for speed, since the call is a small part of its time. Nor is it searched for
// what constant arguments would fold.
constexpr int kLargestHotCallee = 240;

// In bytes. A larger sub stays a call even if it is declared `inline`.
constexpr int kLargestDeclaredInline = 400;
constexpr int kLargestLibraryInline = 16;

// In instructions: see suitsPinnedCaller().
constexpr size_t kLargestInPinned = 10;

// Inlining a chain of subs copies, at each link, all that lies below it, which takes quadratic time and memory. A real
// call is left after this many links.
constexpr int kLongestChain = 24;

// What is known of a function as a callee.
struct Callee {
    bool isInlinable = false;
    int size = 0;  // the bytes of one inlined copy
    size_t instructions = 0;
};

bool canInline(const Module& module, const CallGraph& graph, FunctionId id) {
    const Function& function = module[id];
    if (function.kind != FunctionKind::Code || function.is(Pinned | SwitchesTasks) || graph.isRecursive(id))
        return false;

    // These all work with the return address on the stack, which an inlined body does not have. Push and Pop (the
    // Ordered operations) may reach it, the target of a Goto returns to it, and a task switch saves it.
    for (const Block& block : function.blocks)
        for (const ValueId value : block.code) {
            const Instruction& instruction = function[value];
            if (has(instruction.op, Ordered) || instruction.op == Op::Goto) return false;
            if (instruction.op == Op::Call && module.callee(instruction).is(SwitchesTasks)) return false;
        }
    return true;
}

// An inlined body receives no arguments and hands back no results. Its returns become jumps, which Policy counts as one
// byte, and one of those falls through.
int inlinedSize(const Policy& policy, const Function& function) {
    constexpr int kJumpSize = 1;
    int size = -kJumpSize;
    for (const Block& block : function.blocks)
        for (const ValueId id : block.code) {
            if (function[id].op == Op::Param) continue;
            size += function[id].op == Op::Return ? kJumpSize : policy.sizeOf(function, function[id]);
        }
    return size;
}

Callee describeCallee(const Context& context, const CallGraph& graph, FunctionId id) {
    if (!canInline(context.module, graph, id)) return {};
    const Function& function = context.module[id];
    return {
        .isInlinable = true, .size = inlinedSize(context.policy, function), .instructions = instructionCount(function)};
}

// The bytes that inlining removes from the caller: the call with its arguments, and about one for taking each result.
int callSize(const Context& context, const Function& caller, const Instruction& call) {
    return context.policy.sizeOf(caller, call) + static_cast<int>(context.module.callee(call).signature.results.size());
}

// All that a Pinned caller takes: a routine of the library's that is a few instructions in a row, such as one that sets
// a colour. It needs no new block, and no assembly that the caller's own might depend on.
bool suitsPinnedCaller(const Function& callee) {
    if (!callee.is(FromLibrary) || callee.blockIds().size() != 1) return false;
    const std::vector<ValueId>& code = callee[BlockId::Entry].code;
    const auto calls = [&](ValueId id) { return has(callee[id].op, Calls); };
    return code.size() <= kLargestInPinned && callee[code.back()].op == Op::Return && std::ranges::none_of(code, calls);
}

// The calls that could be inlined as far as the caller is concerned, in the order of its code.
std::vector<ValueId> candidateCalls(const Module& module, const Function& caller) {
    std::vector<ValueId> calls;
    if (caller.kind != FunctionKind::Code) return calls;

    for (const Block& block : caller.blocks)
        for (const ValueId id : block.code) {
            const Instruction& instruction = caller[id];
            if (instruction.op == Op::Call && module.callee(instruction).kind == FunctionKind::Code &&
                (!caller.is(Pinned) || suitsPinnedCaller(module.callee(instruction))))
                calls.push_back(id);

            // A Flag reads the CPU's status after a call, and an inlined body leaves none. It follows its call at once.
            if (instruction.op == Op::Flag && !calls.empty() && calls.back() == instruction.operands[0])
                calls.pop_back();
        }
    return calls;
}

// By index(FunctionId): the Prog8 block that holds it, if the program gave that block an address, and else null. The
// program has planned for that code to lie there, and there may be no room for it elsewhere, or for other code there.
// So a body is inlined only into a function for which this gives the same, unless it is no larger than its call.
std::vector<const Unit*> findFixedBlocks(const Module& module) {
    std::vector<const Unit*> blocks(module.functions.size());
    for (const Unit& unit : module.units)
        for (const Item& item : unit.items)
            if (unit.address && item.kind == Item::Kind::Symbol && module[item.symbol].kind == SymbolKind::Function)
                blocks[index(module[item.symbol].function)] = &unit;
    return blocks;
}

class SmallCallInliner {
public:
    SmallCallInliner(const Context& context, const CallGraph& graph)
        : context(context),
          module(context.module),
          graph(graph),
          gains(module, context.policy),
          fixedBlocks(findFixedBlocks(module)),
          callees(module.functions.size()),
          chainLengths(module.functions.size()) {}

    ChangedFunctions run() {
        ChangedFunctions changed;
        for (const FunctionId id : graph.calleesFirst()) {
            const std::vector<ValueId> calls = chooseCallsIn(id);
            if (!calls.empty()) {
                spliceCalls(module, module[id], calls);
                changed.push_back(id);

                // Its callers must see its true size. With only one call, the size hardly matters, and simplifying at
                // each link of a chain would repeat the work.
                if (!isCalledOnce(id)) simplifyFunction(context, module[id]);
            }
            callees[index(id)] = describeCallee(context, graph, id);
        }
        return changed;
    }

private:
    bool isCalledOnce(FunctionId id) const { return graph.callCount(id) == 1 && !graph.hasHiddenCallers(id); }

    std::vector<ValueId> chooseCallsIn(FunctionId id) {
        const Function& caller = module[id];
        size_t instructions = instructionCount(caller);  // with the bodies that are chosen so far
        std::vector<ValueId> chosen;
        for (const ValueId call : candidateCalls(module, caller)) {
            const uint32_t target = index(module[caller[call].symbol].function);
            if (!callees[target].isInlinable || chainLengths[target] == kLongestChain) continue;
            if (growsCaller(caller, caller[call]) && !isWorthGrowing(id, instructions, caller[call])) continue;

            chosen.push_back(call);
            instructions += callees[target].instructions;
            chainLengths[index(id)] = std::max(chainLengths[index(id)], chainLengths[target] + 1);
        }
        return chosen;
    }

    // Whether the body, less what its constant arguments will fold, is larger than the call.
    bool growsCaller(const Function& caller, const Instruction& call) {
        const FunctionId target = module[call.symbol].function;
        const int size = callees[index(target)].size;
        const int growth = size - callSize(context, caller, call);
        if (growth <= 0) return false;

        // The estimate of folding takes time. It is skipped for a large body, and for a callee with only one call,
        // which isWorthGrowing() accepts because the original goes.
        if (growth > kLargestHotCallee || isCalledOnce(target)) return true;

        // The estimate may count an instruction several times, so at least a quarter of the body is taken to remain.
        return growth > std::min(gains.ofCall(caller, call).size, 3 * size / 4);
    }

    // For a call that makes its caller larger.
    bool isWorthGrowing(FunctionId caller, size_t callerInstructions, const Instruction& call) const {
        const FunctionId target = module[call.symbol].function;
        const Callee& callee = callees[index(target)];
        if (fixedBlocks[index(caller)] != fixedBlocks[index(target)]) return false;

        // The limit on the caller's size, from which a wrapper is exempt.
        const bool isWrapper = callerInstructions < kSmallestNonWrapper && isCalledOnce(target);
        if (callerInstructions + callee.instructions > kLargestCaller && !isWrapper) return false;

        // If all its calls are inlined, the original goes, and that may pay for what each of them adds. For a body of
        // 20 bytes and calls of 10, that holds for up to two calls. The other calls are taken to be like this one, and
        // to be inlined too. If one is refused after all, the program has grown by the copies.
        const int growthPerCall = callee.size - callSize(context, module[caller], call);
        const int callCount = static_cast<int>(graph.callCount(target));
        if (!graph.hasHiddenCallers(target) && callCount * growthPerCall <= callee.size) return true;

        // It is declared `inline`. That is a hint, which -Os follows only for the library's one-line subs, whose call
        // would take as long as their work.
        if (!module[target].is(PreferInline)) return false;
        if (context.policy.forSpeed) return callee.size <= kLargestDeclaredInline;
        return module[target].is(FromLibrary) && callee.size <= kLargestLibraryInline;
    }

    const Context& context;
    Module& module;
    const CallGraph& graph;
    ConstantGain gains;

    // By index(FunctionId).
    const std::vector<const Unit*> fixedBlocks;
    std::vector<Callee> callees;    // not inlinable until the function's own calls have been dealt with
    std::vector<int> chainLengths;  // the deepest nesting of the bodies that it has taken
};

// It does not test kLargestCaller or kLongestChain: the budget bounds all that it adds.
class HotCallInliner {
public:
    HotCallInliner(const Context& context, const CallGraph& graph)
        : context(context),
          module(context.module),
          graph(graph),
          gains(module, context.policy),
          fixedBlocks(findFixedBlocks(module)),
          callees(module.functions.size()),
          chosen(module.functions.size()) {}

    // Nothing is inlined until all calls are chosen, so the estimates and the ids of the calls stay valid.
    ChangedFunctions run(const std::vector<double>& calls, Budget& budget) {
        for (const FunctionId id : graph.calleesFirst()) {
            callees[index(id)] = describeCallee(context, graph, id);
            addCandidatesIn(id, calls[index(id)]);
        }

        std::ranges::stable_sort(candidates, std::greater{},
                                 [](const Candidate& candidate) { return candidate.gain / candidate.growth; });
        chooseWithin(budget);
        return inlineChosen();
    }

private:
    struct Candidate {
        FunctionId caller;
        FunctionId callee;
        ValueId call;
        int growth;   // in bytes. At least 1, since the gain is divided by it
        double gain;  // the time saved in one run of the program
    };

    void addCandidatesIn(FunctionId id, double callsOfCaller) {
        const Function& caller = module[id];
        std::vector<double> runs;  // by block. Computed for the first candidate, since many functions have none
        for (const ValueId value : candidateCalls(module, caller)) {
            const Instruction& call = caller[value];
            const FunctionId target = module[call.symbol].function;
            const Callee& callee = callees[index(target)];

            // A callee in the caller's own cycle may not be described yet, but is recursive and so not inlinable
            // anyway.
            if (!callee.isInlinable || callee.size > kLargestHotCallee) continue;
            if (fixedBlocks[index(id)] != fixedBlocks[index(target)]) continue;

            if (runs.empty()) {
                const Dominators dominators(caller);
                runs = blockFrequencies(caller, dominators, Loops(caller, dominators));
            }

            // Policy's unit of time is what one byte of code takes, so the call's size also stands for the time of
            // passing the arguments.
            const Saving folded = gains.ofCall(caller, call);
            const int overhead = callSize(context, caller, call);
            const double timeSaved = overhead + context.policy.callTime() + folded.time;
            candidates.push_back({.caller = id,
                                  .callee = target,
                                  .call = value,
                                  .growth = std::max(callee.size - overhead - folded.size, 1),
                                  .gain = callsOfCaller * runs[index(call.block)] * timeSaved});
        }
    }

    // The choices affect each other's cost. If f is inlined into g, and g into h, then h gets a copy of f too,
    // whichever of the two was chosen first.
    void chooseWithin(Budget& budget) {
        std::vector<int> grownBy(module.functions.size());   // bytes that the choices so far add to each function
        std::vector<int> copiesOf(module.functions.size());  // how many calls of each are chosen so far
        for (const Candidate& candidate : candidates) {
            const uint32_t caller = index(candidate.caller);
            const uint32_t callee = index(candidate.callee);

            // The caller grows by the body as it has become, and so does each copy that is to be made of the caller.
            const int growth = candidate.growth + grownBy[callee];
            int cost = growth * (1 + copiesOf[caller]);

            // With its last call, the original goes. Unlike in isWorthGrowing(), hidden callers are not asked about, so
            // the cost is too low for a function that has one. That only overspends the budget by one body.
            if (copiesOf[callee] + 1 == static_cast<int>(graph.callCount(candidate.callee)))
                cost -= callees[callee].size;
            if (!budget.spend(cost, candidate.gain)) continue;

            chosen[caller].push_back(candidate.call);
            grownBy[caller] += growth;
            ++copiesOf[callee];
        }
    }

    ChangedFunctions inlineChosen() {
        ChangedFunctions changed;
        for (const FunctionId id : graph.calleesFirst()) {
            std::vector<ValueId>& wanted = chosen[index(id)];
            if (wanted.empty()) continue;

            // They were chosen in the order of their gain, and spliceCalls() needs that of the code.
            std::ranges::sort(wanted);
            std::vector<ValueId> calls = candidateCalls(module, module[id]);
            std::erase_if(calls, [&](ValueId call) { return !std::ranges::binary_search(wanted, call); });

            spliceCalls(module, module[id], calls);
            changed.push_back(id);
        }
        return changed;
    }

    const Context& context;
    Module& module;
    const CallGraph& graph;
    ConstantGain gains;
    std::vector<Candidate> candidates;

    // By index(FunctionId).
    const std::vector<const Unit*> fixedBlocks;
    std::vector<Callee> callees;
    std::vector<std::vector<ValueId>> chosen;  // the calls in it
};

}  // namespace

ChangedFunctions inlineSmallCalls(const Context& context, const CallGraph& graph) {
    return SmallCallInliner(context, graph).run();
}

ChangedFunctions inlineHotCalls(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                                Budget& budget) {
    return HotCallInliner(context, graph).run(calls, budget);
}

}  // namespace poly8::opt
