// The schedule of the passes.
#include "backends/opt/optimize.hpp"

#include "backends/ir/edit.hpp"
#include "backends/ir/verify.hpp"
#include "backends/opt/address_flow.hpp"
#include "backends/opt/passes.hpp"

namespace poly8::opt {

void optimize(Module& module, Growth growth) {
    const bool optimizes = module.settings.optimization != Optimization::None;
    const Policy policy(module, growth);
    const Context context{module, policy};
    std::vector<bool> chosen(module.functions.size());
    for (const FunctionId id : module.functionIds()) {
        if (module[id].kind == FunctionKind::Code) removeUnreachableBlocks(module[id]);
        chosen[index(id)] = optimizes || module[id].is(Reentrant | FromLibrary);
    }
    pruneSymbols(module);
    promoteVariables(module, CallGraph(module), chosen);
    for (const FunctionId id : module.functionIds())
        if (chosen[index(id)] && module[id].kind == FunctionKind::Code) tidy(context, module[id]);
    separateInterrupts(module);
    pruneSymbols(module);
    recordProvenance(module, AddressFlow(module, CallGraph(module)));
    if (module.settings.verify) verify(module, "optimizing");
}

}  // namespace poly8::opt
