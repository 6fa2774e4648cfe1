// Calls into other memory banks. The machine's p8_sys_startup.jsrfar finds the address and the bank in the three bytes
// after its own call. Those must be written at run time, so the call stands in a variable, which is RAM in a ROM too.
#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

constexpr uint8_t kJsr = 0x20;
constexpr uint8_t kRts = 0x60;

void findSelectorCalls(const sema::Scope& scope, std::vector<sema::Sub*>& found) {
    for (sema::Symbol* member : scope.members) {
        if (!member->is(sema::SymbolKind::Sub) || member->isLibrary) continue;
        auto& sub = member->as<sema::Sub>();
        if (sub.bankSelector != nullptr) found.push_back(&sub);
        findSelectorCalls(sub, found);
    }
}

}  // namespace

std::vector<sema::Sub*> selectorCalls(sema::Program& program) {
    std::vector<sema::Sub*> found;
    for (const sema::Block* block : program.blocks) findSelectorCalls(*block, found);
    return found;
}

std::optional<FarCall> makeFarCall(Lowering& lowering, uint32_t address, uint8_t bank, Span use) {
    sema::Symbol* routine = lowering.machine.is6502() ? lowering.find("p8_sys_startup", "jsrfar") : nullptr;
    if (routine == nullptr || !routine->is(sema::SymbolKind::Sub)) {
        lowering.diagnostics.error(use, "the machine '" + lowering.machine.name + "' cannot call into another bank");
        return {};
    }
    const SymbolId entry = lowering.entryOf(routine->as<sema::Sub>());
    std::vector<uint8_t> code{kJsr, 0,   0, static_cast<uint8_t>(address), static_cast<uint8_t>(address >> 8),
                              bank, kRts};
    const SymbolId id = lowering.madeVariable("far_call", code.size());
    ir::Symbol& symbol = lowering.module[id];
    symbol.traits = ir::Exposed | ir::Volatile | ir::Scratch | ir::NotZeroPage;
    symbol.span = use;
    symbol.initial = std::move(code);
    symbol.relocations = {{.offset = 1, .symbol = entry}};
    return FarCall{id, {.symbol = id, .offset = 3}, {.symbol = id, .offset = 5}};
}

}  // namespace poly8::lower
