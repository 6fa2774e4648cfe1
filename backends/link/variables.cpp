// Rules for the memory of variables, on which the code generators, start-up code and the layout must all agree: which
// bytes of zero page are free, and what start-up code clears.
#include <fmt/core.h>

#include "backends/link/builder.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/names.hpp"

namespace poly8::link {
namespace {

// What the machine's system leaves to a program in each mode of %zeropage.
const AddressRanges& rangesOf(const ZeroPage& zeroPage, ZeroPageMode mode) {
    switch (mode) {
        case ZeroPageMode::Full: return zeroPage.full;
        case ZeroPageMode::KernalSafe: return zeroPage.kernalSafe;
        case ZeroPageMode::FloatSafe: return zeroPage.floatSafe;
        default: return zeroPage.basicSafe;
    }
}

}  // namespace

std::bitset<256> freeZeroPage(const Machine& machine, const Settings& settings) {
    std::bitset<256> free;
    if (!machine.is6502() || settings.zeroPageMode == ZeroPageMode::DontUse) return free;

    // The library's assembly uses these by name, whatever the program's variables need.
    const ZeroPage& page = machine.zeroPage;
    const auto bytes = [](uint32_t first, uint32_t count) { return AddressRange{first, first + count - 1}; };
    const AddressRanges ofLibrary = {bytes(page.scratchB1, 1),  bytes(page.scratchReg, 1),
                                     bytes(page.scratchW1, 2),  bytes(page.scratchW2, 2),
                                     bytes(page.scratchPtr, 2), bytes(machine.virtualRegisters, kVirtualRegisterBytes)};

    for (uint32_t address = 0; address < free.size(); ++address) {
        const bool machineAllows =
            contains(rangesOf(page, settings.zeroPageMode), address) && !contains(machine.ioRegions, address);
        // By %zpreserved and %zpallowed.
        const bool programAllows = !contains(settings.zeroPageReserved, address) &&
                                   (settings.zeroPageAllowed.empty() || contains(settings.zeroPageAllowed, address));
        free[address] = machineAllows && programAllows && !contains(ofLibrary, address);
    }
    return free;
}

// A custom launcher saves the stack pointer before memory is cleared, so that variable must be left alone.
bool needsClearing(const ir::Symbol& variable) {
    return !variable.is(ir::Uncleared | ir::Slab) && variable.name != library::kSavedStackPointer;
}

// The variables go around reserved memory, which start-up code must not clear. Where they begin and end is known only
// to the assembler, so each gap between reservations becomes assembly that clips them to it. For a gap from $2000:
//
//   first := prog8_bss_start
//   beyond := prog8_bss_end
//    .if first<$2000
//   first := $2000
//    .endif
std::vector<std::string> clearedStretches(const Machine& machine, const Settings& settings) {
    const char* directivePrefix = machine.is6502() ? "." : "";
    const auto clip = [&](std::string_view name, char comparison, uint32_t bound) {
        return fmt::format(" {0}if {1}{2}${3:x}\n{1} := ${3:x}\n {0}endif\n", directivePrefix, name, comparison, bound);
    };

    const AddressRange memory = variablesMemory(machine, settings, settings.variables);
    std::vector<std::string> stretches;
    for (const AddressRange& gap : amongVariables(machine, settings).gapsIn(memory)) {
        std::string& text = stretches.emplace_back("first := prog8_bss_start\nbeyond := prog8_bss_end\n");
        if (gap.first != memory.first) text += clip("first", '<', gap.first);
        if (gap.last != memory.last) text += clip("beyond", '>', gap.last + 1);
    }
    return stretches;
}

}  // namespace poly8::link
