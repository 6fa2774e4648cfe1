#include "driver/pipeline/inlined_code.hpp"

namespace poly8::driver {

void attributeLibraryCodeToCallers(ir::Module& module, const Sources& sources) {
    const auto isOwn = [&](Span span) { return span.valid() && !sources.file(span.file).isLibrary; };
    for (const ir::FunctionId id : module.functionIds())
        for (ir::Instruction& instruction : module[id].values)
            for (auto at = instruction.inlinedAt; at != ir::InlineSiteId::None && !isOwn(instruction.span);) {
                const ir::InlineSite& site = module.inlineSites[ir::index(at)];
                at = site.parent;
                if (!isOwn(site.call)) continue;
                instruction.span = site.call;
                instruction.inlinedAt = at;
            }
}

InlinedFiles markInlinedCode(ir::Module& module, Sources& sources) {
    InlinedFiles files;
    std::map<std::pair<ir::InlineSiteId, FileId>, FileId> views;
    for (const ir::FunctionId id : module.functionIds())
        for (ir::Instruction& instruction : module[id].values) {
            if (instruction.inlinedAt == ir::InlineSiteId::None || !instruction.span.valid()) continue;
            const auto [view, isNew] = views.try_emplace({instruction.inlinedAt, instruction.span.file});
            if (isNew) {
                view->second = sources.view(instruction.span.file);
                files.emplace(view->second, instruction.inlinedAt);
            }
            instruction.span.file = view->second;
        }
    return files;
}

}  // namespace poly8::driver
