// Refuses the stores that the source aims at ROM. This runs before the optimizer, whose copies of a sub may store to
// ROM on paths that no run takes, so the verdict is the same at every level. The assembler judges inline assembly.
#include <fmt/core.h>

#include <set>
#include <utility>

#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

bool isInRom(const ir::Module& module, const ir::Symbol& symbol) {
    if (symbol.kind == ir::SymbolKind::Function) return module[symbol.function].kind != ir::FunctionKind::External;
    return symbol.kind == ir::SymbolKind::Label || symbol.staysInPlace;
}

bool isInRom(const Machine& machine, uint32_t address) {
    const bool isDevice = contains(machine.ioRegions, address) || machine.consolePort == address;
    return machine.rom && machine.rom->contains(address) && !isDevice;
}

}  // namespace

void checkRomStores(Lowering& lowering, const std::vector<Write>& writes) {
    if (!lowering.settings.romable || lowering.onVm()) return;
    const ir::Module& module = lowering.module;

    // One report is enough for a symbol, since one change mends all its stores, and for the halves of a split array.
    std::set<SymbolId> reported;
    Span lastNumber;
    for (const Write& write : writes) {
        if (write.isAssembly || write.isThroughPointer) continue;
        if (write.symbol == SymbolId::None || module[write.symbol].kind == ir::SymbolKind::Fixed) {
            if (!isInRom(lowering.machine, write.address) || std::exchange(lastNumber, write.span) == write.span)
                continue;
            lowering.diagnostics
                .error(write.span, fmt::format("this stores to ${:04x}, which is in ROM", write.address))
                .note({}, "if a device answers there, list it under 'io_regions' in a machine description of your own");
        } else if (const ir::Symbol& symbol = module[write.symbol];
                   isInRom(module, symbol) && reported.insert(write.symbol).second) {
            lowering.diagnostics.error(write.span, fmt::format("this stores to {}, which is in ROM", symbol.name))
                .note(symbol.span, symbol.staysInPlace
                                       ? "it stays where it stands, after a label or in a block with an "
                                         "address; declared elsewhere, it is copied to RAM"
                                       : "to change data, copy it to an array or to memory() first");
        }
    }
}

}  // namespace poly8::lower
