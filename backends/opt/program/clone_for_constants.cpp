// Calls that pass the same useful constants or addresses get a copy of the callee to themselves, into which
// simplifySignatures then puts those arguments. So a sub that takes an array indexes it directly.
#include "backends/opt/program/clone_for_constants.hpp"

#include <algorithm>
#include <map>

#include "backends/analysis/function/loops.hpp"
#include "backends/opt/program/constant_gain.hpp"
#include "backends/opt/rewrite/clone.hpp"

namespace poly8::opt {
namespace {

// The callee, and for each useful argument its number, symbol and value.
using Key = std::pair<FunctionId, std::vector<std::tuple<size_t, SymbolId, int64_t>>>;

struct Group {
    FunctionId callee = FunctionId::None;
    std::vector<std::pair<FunctionId, ValueId>> calls;
    int size = 0;
    double gain = 0;
};

}  // namespace

bool cloneForConstants(const Context& context, const CallGraph& graph, const std::vector<double>& calls,
                       Budget& budget) {
    Module& module = context.module;
    ConstantGain gains(module, context.policy);
    std::map<Key, Group> groups;
    std::vector<int> sizes(module.functions.size());
    for (const FunctionId id : graph.calleesFirst()) {
        const Function& caller = module[id];
        if (caller.kind != FunctionKind::Code) continue;
        sizes[index(id)] = context.policy.sizeOf(caller);
        if (graph.callees(id).empty()) continue;
        const Dominators dominators(caller);
        const std::vector<double> runs = blockFrequencies(caller, dominators, Loops(caller, dominators));
        for (const BlockId block : dominators.order())
            for (const ValueId value : caller[block].code) {
                const Instruction& call = caller[value];
                if (call.op != Op::Call) continue;
                Key key{module[call.symbol].function, {}};
                const Function& callee = module[key.first];
                if (callee.kind != FunctionKind::Code || callee.is(Pinned | Escapes | SwitchesTasks) ||
                    graph.isRecursive(key.first))
                    continue;
                Saving saving;
                for (size_t at = 0; at < call.operands.size(); ++at) {
                    const Saving each = gains.of(caller, call, at);
                    if (each.time > 0)
                        key.second.emplace_back(at, caller[call.operands[at]].symbol,
                                                caller[call.operands[at]].immediate);
                    saving += each;
                }
                if (key.second.empty()) continue;
                Group& group = groups[key];
                group.callee = key.first;
                group.calls.emplace_back(id, value);
                group.size = std::max(sizes[index(key.first)] - saving.size, sizes[index(key.first)] / 3 + 1);
                group.gain += calls[index(id)] * runs[index(block)] * saving.time;
            }
    }
    std::vector<const Group*> ranked;
    for (const auto& [key, group] : groups) ranked.push_back(&group);
    std::ranges::stable_sort(ranked, std::greater{}, [](const Group* group) { return group->gain / group->size; });
    std::vector<size_t> moved(module.functions.size());  // calls of each function
    bool changed = false;
    for (const Group* group : ranked) {
        const bool takesTheRest = moved[index(group->callee)] + group->calls.size() == graph.callCount(group->callee);
        if (takesTheRest || !budget.spend(group->size, group->gain)) continue;
        moved[index(group->callee)] += group->calls.size();
        const FunctionId clone = cloneFunction(module, group->callee, "copy");
        for (const auto& [caller, call] : group->calls) module[caller][call].symbol = module[clone].symbol;
        changed = true;
    }
    return changed;
}

}  // namespace poly8::opt
