// Function specialization. Calls that pass the same useful constants or addresses get a copy of the callee to
// themselves:
//
//     sum(scores)   sum(scores)   sum(lives)      ->      sum__copy1(scores)   sum__copy1(scores)   sum(lives)
//
// All calls of the copy then agree on the argument, so simplifySignatures() moves it into the body. A sub that took an
// array through a pointer then indexes it directly, which on the 6502 turns `lda (pointer),y` into `lda scores,y`.
//
// Calls are grouped by callee and constants, and the groups draw on the budget in the order of time gained per byte.
//
// The *budget* is the number of bytes by which the optimizer may grow the program for speed. Budget::spend() takes a
// cost from it, or refuses. All sizes and gains are estimates, and a wrong one costs only speed or room.
#include "backends/opt/program/clone_for_constants.hpp"

#include <algorithm>
#include <map>

#include "backends/analysis/function/loops.hpp"
#include "backends/opt/program/constant_gain.hpp"
#include "backends/opt/rewrite/clone.hpp"

namespace poly8::opt {
namespace {

// The estimate of what folds away can count an instruction more than once, and so exceed the function's size. A copy is
// taken to keep at least one part in this many.
constexpr int kPartsPerKeptPart = 3;

// A constant has the symbol None. An address has its offset as the value.
struct ConstantArgument {
    size_t number = 0;
    SymbolId symbol = SymbolId::None;
    int64_t value = 0;

    auto operator<=>(const ConstantArgument&) const = default;
};

// One possible copy. It lists only the arguments that save time, so calls that differ in others can share it.
struct Specialization {
    FunctionId callee = FunctionId::None;
    std::vector<ConstantArgument> arguments;

    auto operator<=>(const Specialization&) const = default;
};

struct CallSite {
    FunctionId caller;
    ValueId call;
};

// The calls that would go to one copy.
struct CallGroup {
    FunctionId callee = FunctionId::None;
    std::vector<CallSite> sites;
    int size = 0;     // estimated bytes of the copy. At least 1, since the gain is divided by it
    double gain = 0;  // estimated time saved in one run of the program
};

// A Pinned function has assembly or labels, which cannot exist twice. One that Escapes (its address is taken) has a
// fixed convention, so a copy could not lose its parameters. One that SwitchesTasks is part of the coroutine machinery,
// which is left as it is. The copy of a recursive function would only call the original again.
bool canSpecialize(const Module& module, const CallGraph& graph, FunctionId id) {
    const Function& function = module[id];
    if (function.kind != FunctionKind::Code || function.is(Pinned | Escapes | SwitchesTasks)) return false;
    return !graph.isRecursive(id);
}

class GroupFinder {
public:
    GroupFinder(const Context& context, const CallGraph& graph, const std::vector<double>& calls)
        : module(context.module), graph(graph), gains(module, context.policy), sizes(module.functions.size()) {
        // Callees come first, so their sizes are known when their calls are met.
        for (const FunctionId id : graph.calleesFirst()) {
            if (module[id].kind != FunctionKind::Code) continue;
            sizes[index(id)] = context.policy.sizeOf(module[id]);
            if (!graph.callees(id).empty()) addCallsIn(id, calls[index(id)]);
        }
    }

    std::map<Specialization, CallGroup> groups;

private:
    void addCallsIn(FunctionId id, double callsOfCaller) {
        const Function& caller = module[id];
        const Dominators dominators(caller);
        const std::vector<double> runs = blockFrequencies(caller, dominators, Loops(caller, dominators));
        for (const BlockId block : dominators.order())
            for (const ValueId value : caller[block].code)
                if (caller[value].op == Op::Call) addCall({id, value}, callsOfCaller * runs[index(block)]);
    }

    // `frequency` is how often the call is made in one run of the program.
    void addCall(CallSite site, double frequency) {
        const Function& caller = module[site.caller];
        const Instruction& call = caller[site.call];
        const FunctionId callee = module[call.symbol].function;
        if (!canSpecialize(module, graph, callee)) return;

        Specialization wanted{.callee = callee};
        for (size_t number = 0; number < call.operands.size(); ++number) {
            const Instruction& argument = caller[call.operands[number]];

            // Only a constant or an address ever saves time, so `symbol` and `immediate` describe the argument fully.
            if (gains.ofArgument(caller, call, number).time > 0)
                wanted.arguments.push_back({number, argument.symbol, argument.immediate});
        }
        if (wanted.arguments.empty()) return;

        const Saving saving = gains.ofCall(caller, call);
        const int originalSize = sizes[index(callee)];
        CallGroup& group = groups[wanted];
        group.callee = callee;
        group.sites.push_back(site);
        group.size = std::max(originalSize - saving.size, originalSize / kPartsPerKeptPart + 1);
        group.gain += frequency * saving.time;
    }

    const Module& module;
    const CallGraph& graph;
    ConstantGain gains;
    std::vector<int> sizes;  // by index(FunctionId)
};

}  // namespace

bool cloneForConstants(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                       Budget& budget) {
    Module& module = context.module;
    const GroupFinder finder(context, graph, calls);
    std::vector<const CallGroup*> ranked;
    for (const auto& [specialization, group] : finder.groups) ranked.push_back(&group);
    std::ranges::stable_sort(ranked, std::greater{}, [](const CallGroup* group) { return group->gain / group->size; });

    std::vector<size_t> redirectedCalls(module.functions.size());  // by index of the original callee
    bool changed = false;
    for (const CallGroup* group : ranked) {
        // A group that has all the calls which are left needs no copy: the original is already its own.
        size_t& redirected = redirectedCalls[index(group->callee)];
        const bool ownsOriginal = redirected + group->sites.size() == graph.callCount(group->callee);
        if (ownsOriginal || !budget.spend(group->size, group->gain)) continue;

        const FunctionId copy = cloneFunction(module, group->callee, "copy");
        for (const CallSite& site : group->sites) module[site.caller][site.call].symbol = module[copy].symbol;
        redirected += group->sites.size();
        changed = true;
    }
    return changed;
}

}  // namespace poly8::opt
