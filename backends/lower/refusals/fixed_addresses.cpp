// The layout can keep code and variables away from a fixed address, but some memory is taken in a way that no layout
// can change. A program that uses it would compile and then go wrong at random, so it is refused. Each function here
// shows such a program, for the C64.
//
// Terms: `&ubyte x = $fb` declares a memory-mapped variable, a name for that address; its symbol is Fixed. The *scratch
// bytes* are the zero page temporaries that Prog8 defines. cx16.r0 to r15 are sixteen words of RAM through which it
// passes values. BASIC and the KERNAL are the C64's ROMs: while one is visible, reads come from it and writes go to the
// RAM under it.
#include "backends/lower/refusals/fixed_addresses.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {

AddressRange rangeOfFixed(const Machine& machine, const ir::Symbol& fixed) {
    const uint32_t first = machine.unmirrored(static_cast<uint32_t>(fixed.value));
    return {first, first + std::min(fixed.size - 1, UINT32_MAX - first)};
}

AddressRange virtualRegisterRange(Lowering& lowering) {
    const auto first = static_cast<uint32_t>(lowering.registersAddress());
    return {first, first + kVirtualRegisterBytes - 1};
}

//     &uword source = $fb
//
// Generated code and the library overwrite the scratch bytes at any time. A variable that is named after them is taken
// to know that. One that is only written, for a monitor or a test rig to see, can come to no harm, and does none on the
// two single bytes. The words may hold a pointer of the generated code's.
void refuseOnScratchBytes(Lowering& lowering, const sema::Variable& declared, AddressRange range, bool isOnlyWritten) {
    if (!lowering.machine.is6502() || declared.name.starts_with(library::kScratchPrefix)) return;

    struct Scratch {
        const char* suffix;
        uint32_t first;
        uint32_t size;
    };
    const ZeroPage& page = lowering.machine.zeroPage;
    const Scratch all[] = {{"B1", page.scratchB1, 1},
                           {"REG", page.scratchReg, 1},
                           {"W1", page.scratchW1, 2},
                           {"W2", page.scratchW2, 2},
                           {"PTR", page.scratchPtr, 2}};

    for (const Scratch& scratch : all) {
        if (isOnlyWritten && scratch.size == 1) continue;
        if (!range.overlaps({scratch.first, scratch.first + scratch.size - 1})) continue;
        lowering.diagnostics
            .error(declared.span, fmt::format("'{}' lies on {}_{} (${:02x}), which compiled code overwrites",
                                              declared.name, library::kScratchPrefix, scratch.suffix, scratch.first))
            .note({}, "give it another address, or declare an ordinary variable with @requirezp");
        return;
    }
}

//     &uword score = $04          where cx16.r0 lies in the zero page mode `kernalsafe`
//     cx16.r0 = 1
//
// The two would overwrite each other, and the library uses the registers too.
void refuseOnUsedRegister(Lowering& lowering, const sema::Variable& declared, SymbolId id, AddressRange range) {
    const ir::Module& module = lowering.module;
    const Machine& machine = lowering.machine;
    const AddressRange registers = virtualRegisterRange(lowering);

    // A variable may share a register on purpose, and then its address names the register. The checked tree has only
    // the number, so the source text must tell. Where the KERNAL itself has the registers in zero page, as on the X16,
    // their numbers are as well known as their names.
    const std::string_view written = lowering.sources.text(declared.address->span);
    const bool namesRegister =
        written.find('&') != std::string_view::npos || library::isInBlock(written, library::kRegistersBlock);
    const bool areNumbersKnown = machine.hasKernal && machine.virtualRegisters <= UINT8_MAX;
    if (namesRegister || areNumbersKnown || !range.overlaps(registers)) return;

    // A register is in use if it has a symbol: under its own name, or as a parameter such as `uword count @R1`.
    for (const auto& [other, otherId] : lowering.variables) {
        const ir::Symbol& used = module[otherId];
        if (used.kind != ir::SymbolKind::Fixed) continue;

        // A parameter has a Fixed symbol only if it lives in a register.
        const bool isRegister =
            other->role == sema::Variable::Role::Parameter || blockOf(*other)->name == library::kRegistersBlock;
        if (!isRegister || !rangeOfFixed(machine, used).overlaps(range)) continue;

        lowering.diagnostics
            .error(declared.span, fmt::format("'{}' lies on '{}' (${:02x}), which the program or its library uses too",
                                              module[id].name, used.name, used.value))
            .note({}, fmt::format("give it an address outside ${:02x}-${:02x}, or write its address as &cx16.r{} if "
                                  "it is to share that register",
                                  registers.first, registers.last, (used.value - registers.first) / 2));
        return;
    }
}

//     &ubyte level = $a000
//     level++
//     floats.MOVFM(&x)            so the ROM stays visible, and `level` reads as a byte of it
void refuseUnderBasic(Lowering& lowering, const std::string& name, Span span) {
    lowering.diagnostics.error(span, name + " lies under the BASIC ROM, which the program calls")
        .note({}, "give it another address, or switch the ROM yourself with c64.banks");
}

//     &ubyte level = $e000
//     level++                     reads the KERNAL, and writes the RAM under it
void refuseUnderKernal(Lowering& lowering, AddressRange range, const std::string& name, Span span) {
    const Machine& machine = lowering.machine;

    // Only a machine with a processor port, which switches the ROMs, has RAM under them.
    const bool isUnderKernal = machine.processorPort && std::ranges::any_of(machine.systemRom, [&](AddressRange rom) {
                                   return rom.overlaps(range);
                               });

    // A program with a loader of its own may find the ROM switched off already.
    const OutputType output = lowering.settings.outputType;
    const bool hasOwnLoader = output == OutputType::Raw || output == OutputType::Library;
    if (!isUnderKernal || hasOwnLoader) return;

    lowering.diagnostics.error(span, name + " lies under the KERNAL's ROM, which is what a read there gives")
        .note({}, "use another address, or switch the ROM yourself with c64.banks");
}

//     floats.MOVFM(&x)            in a cartridge of 16 KB, which takes the place of the BASIC ROM
void refuseHiddenRomRoutine(Lowering& lowering, const ir::Symbol& routine, Span use) {
    lowering.diagnostics
        .error(use, fmt::format("'{}' is at ${:04x} in the machine's own ROM, which the program's ROM hides",
                                routine.name, static_cast<uint32_t>(routine.value)))
        .note({}, "use the library's routine for it, or build a program that loads into RAM");
}

}  // namespace poly8::lower
