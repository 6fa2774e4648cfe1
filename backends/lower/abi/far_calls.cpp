// A machine with banks has the routine p8_sys_startup.jsrfar. It takes the address and the bank from the three bytes
// that follow its own call, which leaves all the registers free for the arguments:
//
//     jsr  jsrfar
//     .word address
//     .byte bank
//     rts
//
// Those bytes may have to be written at run time. So this trampoline is a variable with initial data, which is in RAM
// even when the program is a ROM, and a far call is an indirect call of that variable.
#include "backends/lower/abi/far_calls.hpp"

#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

constexpr uint8_t kJsr = 0x20;
constexpr uint8_t kRts = 0x60;

// Where the parts of a trampoline lie.
constexpr uint32_t kRoutineOffset = 1;
constexpr uint32_t kAddressOffset = 3;
constexpr uint32_t kBankOffset = 5;

void collectExtsubsWithSelectors(const sema::Scope& scope, std::vector<sema::Sub*>& found) {
    for (sema::Symbol* member : scope.members) {
        if (!member->is(sema::SymbolKind::Sub) || member->isLibrary) continue;
        auto& sub = member->as<sema::Sub>();
        if (sub.bankSelector != nullptr) found.push_back(&sub);
        collectExtsubsWithSelectors(sub, found);
    }
}

}  // namespace

std::vector<sema::Sub*> extsubsWithSelectors(sema::Program& program) {
    std::vector<sema::Sub*> found;
    for (const sema::Block* block : program.blocks) collectExtsubsWithSelectors(*block, found);
    return found;
}

std::optional<FarCall> makeFarCall(Lowering& lowering, uint32_t address, uint8_t bank, Span use) {
    sema::Symbol* routine = lowering.machine.is6502() ? lowering.lookUp(library::kFarCall) : nullptr;
    if (routine == nullptr || !routine->is(sema::SymbolKind::Sub)) {
        lowering.diagnostics.error(use, "the machine '" + lowering.machine.name + "' cannot call into another bank");
        return {};
    }
    const SymbolId entry = lowering.entryOf(routine->as<sema::Sub>());

    const auto low = static_cast<uint8_t>(address);
    const auto high = static_cast<uint8_t>(address >> 8);
    std::vector<uint8_t> code{kJsr, 0, 0, low, high, bank, kRts};

    // No instruction in the IR reads what is stored here, so without Exposed and Volatile the stores would look dead.
    // Scratch makes an interrupt handler that uses the same trampoline save and restore it. As code it gains little
    // from zero page.
    const SymbolId id = lowering.syntheticVariable("far_call", code.size());
    ir::Symbol& symbol = lowering.module[id];
    symbol.traits = ir::Exposed | ir::Volatile | ir::Scratch | ir::NotZeroPage;
    symbol.span = use;
    symbol.initial = std::move(code);
    symbol.relocations = {{.offset = kRoutineOffset, .symbol = entry}};
    return FarCall{
        .code = id, .address = {.symbol = id, .offset = kAddressOffset}, .bank = {.symbol = id, .offset = kBankOffset}};
}

}  // namespace poly8::lower
