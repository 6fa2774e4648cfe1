// What the compiler and its simulators know about a target machine: its CPU, its memory map, the files that it loads,
// and where its library lies.
//
// All of it comes from a description in a .properties file. The built-in ones are in stdlib/machines/, and
// docs/machine-descriptions.md lists the keys. No stage may infer a fact about the board from the machine's name, CPU
// or file format. A new fact gets a field here and a key in description.cpp, where its default is settled once.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/diagnostics.hpp"

namespace poly8 {

enum class Cpu : uint8_t { Mos6502, Wdc65C02, M68000, Vm };

// Both ends are included, so that a range can end at the top of the address space.
struct AddressRange {
    uint32_t first = 0;
    uint32_t last = 0;

    bool contains(uint32_t address) const { return first <= address && address <= last; }
    bool overlaps(AddressRange other) const { return first <= other.last && other.first <= last; }
    uint32_t size() const { return last - first + 1; }  // wraps to zero for all 4 GB
};

using AddressRanges = std::vector<AddressRange>;

bool contains(const AddressRanges& ranges, uint32_t address);

// The kind of image. A program may choose another with `%output`.
enum class OutputType : uint8_t {
    Prg,        // Commodore's: a load address, and the bytes
    Raw,        // only the bytes
    Library,    // code that another program loads and calls, with no start-up of its own
    Xex,        // an Atari executable
    Elf,        // an ELF executable
    P8vm,       // bytecode
    Nes,        // a NES 2.0 cartridge
    Crt,        // a C64 cartridge, as emulators take it
    MegaDrive,  // a ROM with Sega's header
    Rom,        // the bytes of an EPROM
};

// How the machine's loader wants an image wrapped, whichever OutputType the program has chosen.
struct FileFormat {
    enum class Container : uint8_t {
        None,  // the OutputType decides
        Xex,   // Atari's list of segments
        Pgz,   // the Foenix machines' list of segments
    };

    // Whether a file of plain bytes starts with the address where they are loaded.
    enum class LoadAddress : uint8_t { ByOutputType, Always, Never };

    Container container = Container::None;
    LoadAddress loadAddress = LoadAddress::ByOutputType;
    bool libraryHasLoadAddress = false;  // with ByOutputType: a Library starts with it, as a Prg does

    bool pgzHasRunAddress = false;          // a PGZ file ends with the address to start at,
    std::optional<uint32_t> pgzRunAddress;  // which is this, or else the program's entry

    // A ROM image has the least power of two that holds the program, but at least this many bytes. If null, it is as
    // large as the machine's whole `rom`.
    std::optional<uint32_t> smallestRom;
};

// What starts a loaded program. Basic is a line of BASIC at the head of the image, with a SYS to the code after it.
enum class Launcher : uint8_t { None, Basic };

// The video chip whose layout `%tiles` converts pictures to.
enum class TileFormat : uint8_t { None, C64, Nes, MegaDrive };

// The files of symbols that are written for an emulator's debugger.
enum class LabelFormat : uint8_t { None, Vice, Nes };

// The hardware that poly8's simulator puts around the CPU, besides the memory map.
enum class Board : uint8_t {
    None,   // the machine cannot be simulated
    Plain,  // nothing more, but for the KERNAL or the console port that the description names
    Nes,    // the vertical blank and the sprite DMA of a NES
    Virt,   // the console, timer and interrupt controller of QEMU's m68k "virt" board
};

// Whose zero page bytes a program leaves alone, as `%zeropage` says. Full takes all, and DontUse none.
// The float routines of a machine's BASIC. The kinds differ in which operands Prog8's code rounds before an operation.
enum class RomFloats : uint8_t { None, Commodore, X16 };

enum class ZeroPageMode : uint8_t { KernalSafe, BasicSafe, FloatSafe, Full, DontUse };

// A 6502's first 256 bytes, which are quicker to reach, and the only ones that can hold a pointer for indirect access.
struct ZeroPage {
    // The addresses of Prog8's P8ZP_SCRATCH_B1 and so on, which assembly uses by name: two bytes and three words.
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

    // The ROM's float routines work in the bytes that a program may have if it spares the KERNAL, but not them.
    bool isForRomFloats(uint32_t address) const {
        return contains(kernalSafe, address) && !contains(floatSafe, address);
    }
};

struct Machine {
    std::string name;  // for messages only

    // The processor and its data.
    Cpu cpu = Cpu::Mos6502;
    bool hasDecimalMode = true;  // the NES's 6502 lacks it
    uint32_t pointerSize = 2;
    std::string encoding = "iso";  // of strings with no prefix
    TileFormat tileFormat = TileFormat::None;

    // The image, and how it starts.
    OutputType outputType = OutputType::Prg;
    FileFormat fileFormat;
    Launcher launcher = Launcher::Basic;
    std::string customLauncherCode;  // assembly that replaces poly8's own start-up code
    std::string cartridge;           // the built-in machine that `--format crt` and `--format bin` build for instead

    // Where the program goes.
    uint32_t loadAddress = 0;
    uint32_t memtop = 0;              // the first address that the program may not use
    std::optional<AddressRange> rom;  // present if the program runs from ROM; then `ram` holds its variables
    std::optional<AddressRange> ram;
    std::optional<uint32_t> vectors;  // where a 6502's NMI, reset and IRQ vectors lie in the ROM
    std::string cartridgeSignature;   // if any, the ROM opens with a reset vector, an NMI vector and these bytes

    // Other places for variables.
    std::optional<AddressRange> highRam;    // above the program's memory, for `--varshigh`
    std::optional<AddressRange> goldenRam;  // a gap that the system leaves free, for `--varsgolden`
    std::optional<AddressRange> lowRam;     // free RAM below a loaded program, where a 68000's short addresses reach
    uint32_t virtualRegisters = 0;          // the address of cx16.r0 to r15, sixteen words that every machine has
    ZeroPage zeroPage;

    // What else lies in the address space.
    AddressRanges ioRegions;
    AddressRanges readSensitive;     // device registers that a read changes, so that no stray read may reach them
    AddressRanges interruptVectors;  // where the CPU or the system finds the addresses of handlers
    AddressRanges ramRegions;  // all RAM, also what lies under ROM or devices; empty if the description does not say
    AddressRanges ramMirrors;  // where the first of `ramRegions` appears again and again
    AddressRanges systemRom;   // the machine's own ROM, visible while a program runs
    AddressRanges systemRam;   // what the system or the library keeps for itself, beyond zero page and the stack
    AddressRanges screen;      // the text screen

    // Bank switching.
    std::optional<AddressRange> bankedRam;   // a window on many banks, so one address there is not one byte
    std::optional<AddressRange> basicRom;    // hides RAM until start-up code banks it out
    std::optional<uint16_t> processorPort;   // a 6510's, whose low bits map basicRom, systemRom and the devices
    std::vector<std::string> bankSwitchers;  // the library's subs that run while basicRom is visible

    std::optional<uint16_t> romBankRegister;  // selects which ROM is visible

    // The library.
    RomFloats romFloats = RomFloats::None;
    std::vector<std::string> libraryFolders;  // under stdlib/, searched in order
    std::string libraryPath;                  // a custom machine's own modules, searched first

    // Running and debugging. Text goes through the routines of a KERNAL, Commodore's system ROM, or else through a
    // port.
    Board board = Board::Plain;
    bool hasKernal = false;
    uint16_t kernalStart = 0xe000;  // the simulator takes a call to an empty address from here up for one to the KERNAL
    std::optional<uint16_t> consolePort;
    LabelFormat labelFormat = LabelFormat::Vice;
    std::vector<std::string> emulators;  // commands, the usual one first; {image} and {labels} stand for files

    bool is6502() const { return cpu == Cpu::Mos6502 || cpu == Cpu::Wdc65C02; }
    bool bigEndian() const { return cpu == Cpu::M68000; }

    // In bytes. float_format.hpp has the formats.
    uint32_t floatSize() const {
        if (is6502()) return 5;
        return cpu == Cpu::M68000 ? 4 : 8;
    }

    // Whether an array of words is kept as two arrays, of low and of high bytes, which a 6502 indexes without doubling
    // the index. Programs can see the difference, so the VM with 16-bit addresses does the same.
    bool splitsWordArrays() const { return pointerSize == 2; }

    // A 68000 faults on a word or a long at an odd address.
    uint32_t wordAlignment() const { return cpu == Cpu::M68000 ? 2 : 1; }

    // The address in RAM that one in `ramMirrors` stands for. Any other address stands for itself.
    uint32_t unmirrored(uint32_t address) const;
};

std::vector<std::string> builtInMachineNames();

// Null if there is no built-in machine of that name.
std::optional<Machine> builtInMachine(std::string_view name, Sources& sources, Diagnostics& diagnostics);

// Reads the description in `file`. Null, with errors recorded, if it is faulty.
std::optional<Machine> readMachine(std::string name, FileId file, const Sources& sources, Diagnostics& diagnostics);

}  // namespace poly8
