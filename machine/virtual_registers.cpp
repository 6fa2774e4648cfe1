// On a Commodore machine BASIC holds most of the zero page, so the description puts the virtual registers elsewhere. A
// program that gives up BASIC frees enough of it, and the registers then move to the first run of bytes that can hold
// them. There they are quicker, and assembly can use them as pointers, as it does under Prog8.
#include "machine/virtual_registers.hpp"

#include <optional>

#include "machine/reserved_memory.hpp"

namespace poly8 {
namespace {

bool mayMoveToZeroPage(const Machine& machine, const Settings& settings, bool usesFloats) {
    // A custom machine's own library may have the registers' address built in.
    const bool isLoadedBesideBasic = machine.hasKernal && !machine.rom && machine.libraryPath.empty();
    const bool areOutsideZeroPage = machine.virtualRegisters > UINT8_MAX;

    // A library runs inside another program, which owns the zero page. With floats, the program may call the BASIC
    // ROM's routines, which need their part of it.
    const bool modeFreesBasic =
        settings.zeroPageMode == ZeroPageMode::KernalSafe || settings.zeroPageMode == ZeroPageMode::Full;
    const bool givesUpBasic = modeFreesBasic && settings.outputType != OutputType::Library && !usesFloats;

    return isLoadedBesideBasic && areOutsideZeroPage && givesUpBasic;
}

// The start of the first run that neither the KERNAL, the scratch bytes nor the program's directives claim.
std::optional<uint32_t> firstFreeRun(const ZeroPage& page, const Settings& settings) {
    AddressRanges taken = settings.zeroPageReserved;
    for (const uint32_t byte : {page.scratchB1, page.scratchReg}) taken.push_back({byte, byte});
    for (const uint32_t word : {page.scratchW1, page.scratchW2, page.scratchPtr}) taken.push_back({word, word + 1});

    uint32_t runStart = 0;
    for (uint32_t address = 0; address <= UINT8_MAX; ++address) {
        const bool isAllowed = settings.zeroPageAllowed.empty() || contains(settings.zeroPageAllowed, address);
        const bool isFree = isAllowed && contains(page.kernalSafe, address) && !contains(taken, address);
        if (!isFree)
            runStart = address + 1;
        else if (address + 1 - runStart == kVirtualRegisterBytes)
            return runStart;
    }
    return std::nullopt;
}

}  // namespace

uint32_t placeVirtualRegisters(const Machine& machine, const Settings& settings, bool usesFloats) {
    if (!mayMoveToZeroPage(machine, settings, usesFloats)) return machine.virtualRegisters;
    return firstFreeRun(machine.zeroPage, settings).value_or(machine.virtualRegisters);
}

}  // namespace poly8
