// In a program that runs from ROM, refuses the stores that the source aims at it. They would silently do nothing.
//
//     @($9000) = 1                    a number in the ROM's range
//
//     @(&font + 3) = 1                a label, a sub, or data that must stay where it stands
//     font:
//         %asmbinary "font.bin"
//
// An ordinary array that is written needs no refusal, since start-up code copies it to RAM.
//
// This runs before the optimizer, whose copies of a sub may store to ROM on paths that no run takes. So the verdict is
// the same at every level. The assembler judges inline assembly.
#include <fmt/core.h>

#include <set>

#include "backends/lower/passes.hpp"

namespace poly8::lower {
namespace {

// An extsub is only a name for an address, which may be in RAM.
bool isInRom(const ir::Module& module, const ir::Symbol& symbol) {
    if (symbol.kind == ir::SymbolKind::Function) return module[symbol.function].kind != ir::FunctionKind::External;

    // A variable stays in place if it follows a label that is used, or is in a block of data with an address.
    return symbol.kind == ir::SymbolKind::Label || symbol.staysInPlace;
}

// A device may answer at an address in the ROM's range, as a cartridge's bank register does.
bool isInRom(const Machine& machine, uint32_t address) {
    const bool isDevice = contains(machine.ioRegions, address) || machine.consolePort == address;
    return machine.rom && machine.rom->contains(address) && !isDevice;
}

void refuseAddress(Diagnostics& diagnostics, const FixedWrite& write) {
    diagnostics.error(write.span, fmt::format("this stores to ${:04x}, which is in ROM", write.address))
        .note({}, "if a device answers there, list it under 'io_regions' in a machine description of your own");
}

void refuseSymbol(Diagnostics& diagnostics, const FixedWrite& write, const ir::Symbol& symbol) {
    const char* advice = symbol.staysInPlace ? "it stays where it stands, after a label or in a block with an "
                                               "address; declared elsewhere, it is copied to RAM"
                                             : "to change data, copy it to an array or to memory() first";
    diagnostics.error(write.span, fmt::format("this stores to {}, which is in ROM", symbol.name))
        .note(symbol.span, advice);
}

}  // namespace

void refuseRomStores(Lowering& lowering, const std::vector<FixedWrite>& writes) {
    if (!lowering.settings.romable || lowering.onVm()) return;
    const ir::Module& module = lowering.module;

    // One report is enough for a symbol, since one change puts all its stores right. And one is enough for a statement,
    // which makes two stores if it writes to a split array.
    std::set<SymbolId> reportedSymbols;
    Span lastReported;
    for (const FixedWrite& write : writes) {
        // A pointer that is given an address in ROM may be used just for reading while it has that one, and be written
        // through when it has another.
        if (write.isAssembly || write.isThroughPointer) continue;

        // A Fixed symbol is a memory-mapped variable, and then `address` is the absolute one too.
        const bool isByNumber = write.symbol == SymbolId::None || module[write.symbol].kind == ir::SymbolKind::Fixed;
        if (isByNumber) {
            if (!isInRom(lowering.machine, write.address) || write.span == lastReported) continue;
            lastReported = write.span;
            refuseAddress(lowering.diagnostics, write);
        } else if (isInRom(module, module[write.symbol]) && reportedSymbols.insert(write.symbol).second) {
            refuseSymbol(lowering.diagnostics, write, module[write.symbol]);
        }
    }
}

}  // namespace poly8::lower
