// Both functions change only positions, in one walk over all instructions, and never the code.
#include "backends/debug/inlining_chains.hpp"

namespace poly8::debug {
namespace {

// Walks outwards along the chain to the first call that the user wrote. If there is none, as in a sub of the library,
// the instruction stays as it is.
void attributeToCaller(ir::Instruction& instruction, const ir::Module& module, const Sources& sources) {
    for (InlineSiteId at = instruction.inlinedAt; at != InlineSiteId::None;) {
        const ir::InlineSite& site = module.inlineSites[ir::index(at)];
        at = site.parent;
        if (!sources.isUsers(site.call)) continue;

        instruction.span = site.call;
        instruction.inlinedAt = site.parent;
        return;
    }
}

}  // namespace

void attributeLibraryCodeToCallers(ir::Module& module, const Sources& sources) {
    for (const ir::FunctionId id : module.functionIds())
        for (ir::Instruction& instruction : module[id].values)
            if (instruction.inlinedAt != InlineSiteId::None && !sources.isUsers(instruction.span))
                attributeToCaller(instruction, module, sources);
}

void attachChainsToSpans(ir::Module& module) {
    for (const ir::FunctionId id : module.functionIds())
        for (ir::Instruction& instruction : module[id].values)
            if (instruction.span.valid()) instruction.span.inlinedAt = instruction.inlinedAt;
}

}  // namespace poly8::debug
