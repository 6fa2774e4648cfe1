// What the compiler knows about a machine. It all comes from a .properties file: no stage tests a machine's name.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostics.hpp"

namespace poly8 {

enum class Cpu : uint8_t { Mos6502, Wdc65C02, M68000, Vm };

// Both ends are included.
struct AddressRange {
    uint32_t first = 0;
    uint32_t last = 0;

    bool contains(uint32_t address) const { return first <= address && address <= last; }
    bool overlaps(AddressRange other) const { return first <= other.last && other.first <= last; }
    uint32_t size() const { return last - first + 1; }
};

using AddressRanges = std::vector<AddressRange>;

bool contains(const AddressRanges& ranges, uint32_t address);

enum class OutputType : uint8_t { Prg, Raw, Library, Xex, Elf, P8vm, Nes, Crt, MegaDrive, Rom };
enum class Launcher : uint8_t { None, Basic };
enum class TileFormat : uint8_t { None, C64, Nes, MegaDrive };
enum class ZeroPageMode : uint8_t { KernalSafe, BasicSafe, FloatSafe, Full, DontUse };

struct ZeroPage {
    uint8_t scratchB1 = 0;
    uint8_t scratchReg = 0;
    uint8_t scratchW1 = 0;
    uint8_t scratchW2 = 0;
    uint8_t scratchPtr = 0;
    // What a program may use in each mode. The scratch bytes and virtual registers are not yet taken out.
    AddressRanges full;
    AddressRanges kernalSafe;
    AddressRanges floatSafe;
    AddressRanges basicSafe;
};

struct Machine {
    std::string name;
    Cpu cpu = Cpu::Mos6502;
    bool hasDecimalMode = true;
    uint32_t pointerSize = 2;
    std::string encoding = "iso";  // of strings with no prefix
    OutputType outputType = OutputType::Prg;
    Launcher launcher = Launcher::Basic;
    uint32_t loadAddress = 0;
    uint32_t memtop = 0;  // the first address that the program may not use
    std::optional<AddressRange> highRam;
    std::optional<AddressRange> goldenRam;
    std::optional<AddressRange> rom;  // present if the program runs from ROM; then `ram` holds its variables
    std::optional<AddressRange> ram;
    std::optional<uint32_t> vectors;     // where a 6502's NMI, reset and IRQ vectors lie in the ROM
    std::string cartridgeSignature;      // if any, the ROM opens with a reset vector, an NMI vector and these bytes
    bool libraryHasLoadAddress = false;  // `%output library` starts with it, as a .prg file does
    AddressRanges ioRegions;
    AddressRanges readSensitive;     // device registers that a read changes, so that no stray read may reach them
    AddressRanges interruptVectors;  // where the CPU or the system finds the addresses of handlers
    AddressRanges ramRegions;  // all RAM, also what lies under ROM or devices; empty if the description does not say
    AddressRanges ramMirrors;  // where the first of `ramRegions` appears again and again
    AddressRanges systemRom;   // the machine's own ROM, visible while a program runs
    AddressRanges systemRam;   // what the system or the library keeps for itself, beyond zero page and the stack
    AddressRanges screen;      // the text screen
    std::optional<AddressRange> bankedRam;   // a window on many banks, so one address there is not one byte
    std::optional<AddressRange> basicRom;    // hides RAM until start-up code banks it out
    std::optional<uint16_t> processorPort;   // a 6510's, whose low bits map basicRom, systemRom and the devices
    std::vector<std::string> bankSwitchers;  // the library's subs that run while basicRom is visible
    bool supportsBankedCalls = false;
    TileFormat tileFormat = TileFormat::None;  // of %tiles
    uint32_t virtualRegisters = 0;             // the address of cx16.r0
    ZeroPage zeroPage;
    std::vector<std::string> libraryFolders;  // under stdlib/, searched in order
    std::string libraryPath;                  // a custom machine's own modules, searched first
    std::string customLauncherCode;
    std::string assemblerOptions;
    // For the built-in 6502 simulator: text goes through the Commodore KERNAL's routines, or else through a port.
    bool hasKernal = false;
    std::optional<uint16_t> consolePort;
    std::vector<std::string> emulators;  // commands, the usual one first; {image} and {labels} stand for files

    bool is6502() const { return cpu == Cpu::Mos6502 || cpu == Cpu::Wdc65C02; }
    bool bigEndian() const { return cpu == Cpu::M68000; }
    uint32_t floatSize() const { return is6502() ? 5 : cpu == Cpu::M68000 ? 4 : 8; }
    bool splitsWordArrays() const { return pointerSize == 2; }
    uint32_t wordAlignment() const { return cpu == Cpu::M68000 ? 2 : 1; }
    uint32_t unmirrored(uint32_t address) const;  // the address in RAM that one in `ramMirrors` stands for
};

std::vector<std::string> builtInMachineNames();

// Null if there is no built-in machine of that name.
std::optional<Machine> builtInMachine(std::string_view name, Sources& sources, Diagnostics& diagnostics);

// Reads the description in `file`. Null, with errors recorded, if it is faulty.
std::optional<Machine> readMachine(std::string name, FileId file, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8
