// A function can be called only through a sub if the call graph's roots no longer reach it once that sub is taken out.
#include "backends/opt/interrupts/analysis/activations.hpp"

#include <algorithm>

namespace poly8::opt {

// The functions that lowering makes up borrow the position of something else, and stand in no block.
bool Activations::areTwins(FunctionId one, FunctionId other) const {
    const Symbol& first = module[module[one].symbol];
    const Symbol& second = module[module[other].symbol];
    return one == other || (first.span == second.span && first.scope != ScopeId::Root && second.scope != ScopeId::Root);
}

const std::vector<FunctionId>& Activations::twinsOf(FunctionId sub) {
    const auto [entry, isNew] = twins.try_emplace(sub);
    if (!isNew) return entry->second;
    for (const FunctionId id : module.functionIds())
        if (areTwins(id, sub)) entry->second.push_back(id);
    return entry->second;
}

bool Activations::liesWithin(ScopeId scope, FunctionId sub) {
    for (; scope != ScopeId::None; scope = module[scope].parent)
        if (std::ranges::any_of(twinsOf(sub), [&](FunctionId twin) { return module[twin].scope == scope; }))
            return true;
    return false;
}

bool Activations::runsWithin(FunctionId inner, FunctionId sub) {
    if (liesWithin(module[inner].scope, sub)) return true;

    const auto [entry, isNew] = reachedWithout.try_emplace(sub);
    std::set<FunctionId>& reached = entry->second;
    std::vector<FunctionId> pending;
    const auto reach = [&](FunctionId id) {
        if (!areTwins(id, sub) && reached.insert(id).second) pending.push_back(id);
    };
    if (isNew)
        for (const FunctionId id : module.functionIds())
            if (graph.hasHiddenCallers(id)) reach(id);

    while (!pending.empty()) {
        const FunctionId caller = pending.back();
        pending.pop_back();
        std::ranges::for_each(graph.callees(caller), reach);
    }
    return !reached.contains(inner);
}

}  // namespace poly8::opt
