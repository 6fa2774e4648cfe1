#include "backends/opt/optimize.hpp"

#include "backends/ir/edit.hpp"

namespace poly8::opt {

void checkRecursion(const ir::Module&, Diagnostics&) {}

void optimize(ir::Module& module, Growth) {
    for (const ir::FunctionId id : module.functionIds())
        if (module[id].kind == ir::FunctionKind::Code) ir::removeUnreachableBlocks(module[id]);
}

}  // namespace poly8::opt
