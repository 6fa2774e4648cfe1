// Turns the keys of a .properties file into a Machine. docs/machine-descriptions.md lists the keys.
//
// Two kinds of file arrive here. Prog8's custom targets describe a computer that loads programs, with `load_address`,
// `memtop` and a full account of zero page. A description with the key `rom` is of a machine that runs its program from
// ROM, and may leave nearly everything else out.
//
// This is the one place that decides what a missing key means. Descriptions that users have saved must go on meaning
// the same, so many defaults follow from other keys: each such field is given its default first, and the key then
// overrides it. A faulty value is reported and leaves the default, so that reading goes on and finds the other faults.
#include <fmt/core.h>

#include <algorithm>

#include "machine/keys.hpp"
#include "machine/machine.hpp"
#include "machine/reserved_memory.hpp"
#include "support/host/paths.hpp"
#include "support/text.hpp"

namespace poly8 {
namespace {

using Container = FileFormat::Container;
using LoadAddress = FileFormat::LoadAddress;

constexpr Choice<Cpu> kCpus[] = {
    {"6502", Cpu::Mos6502}, {"65c02", Cpu::Wdc65C02}, {"68000", Cpu::M68000}, {"vm", Cpu::Vm}};
constexpr Choice<OutputType> kOutputTypes[] = {
    {"prg", OutputType::Prg}, {"raw", OutputType::Raw}, {"library", OutputType::Library},
    {"xex", OutputType::Xex}, {"elf", OutputType::Elf}, {"p8vm", OutputType::P8vm},
    {"nes", OutputType::Nes}, {"crt", OutputType::Crt}, {"megadrive", OutputType::MegaDrive},
    {"rom", OutputType::Rom}};
constexpr Choice<Container> kContainers[] = {
    {"none", Container::None}, {"xex", Container::Xex}, {"pgz", Container::Pgz}};
constexpr Choice<LoadAddress> kLoadAddresses[] = {
    {"usual", LoadAddress::ByOutputType}, {"always", LoadAddress::Always}, {"never", LoadAddress::Never}};
constexpr Choice<Launcher> kLaunchers[] = {{"basic", Launcher::Basic}, {"none", Launcher::None}};
constexpr Choice<TileFormat> kTileFormats[] = {
    {"c64", TileFormat::C64}, {"nes", TileFormat::Nes}, {"megadrive", TileFormat::MegaDrive}};
constexpr Choice<LabelFormat> kLabelFormats[] = {
    {"none", LabelFormat::None}, {"vice", LabelFormat::Vice}, {"nes", LabelFormat::Nes}};
constexpr Choice<Board> kBoardsOf6502[] = {{"none", Board::None}, {"plain", Board::Plain}, {"nes", Board::Nes}};
constexpr Choice<Board> kBoardsOf68000[] = {{"none", Board::None}, {"virt", Board::Virt}};
constexpr Choice<RomFloats> kRomFloats[] = {
    {"none", RomFloats::None}, {"commodore", RomFloats::Commodore}, {"x16", RomFloats::X16}};
constexpr Choice<bool> kBooleans[] = {{"true", true}, {"false", false}};
constexpr Choice<uint32_t> kPointerSizes[] = {{"2", 2}, {"4", 4}};

constexpr uint32_t kKilobyte = 1024;

// Where each CPU itself finds the addresses of handlers. A 68000's first eight bytes are for reset.
constexpr AddressRange kVectorsOf6502{0xfffa, 0xffff};
constexpr AddressRange kVectorsOf68000{0x0008, 0x03ff};

// The first zero page byte that is handed out by default. A 6510 has its port in the two bytes below.
constexpr uint32_t kFirstFreeByte = 0x02;

// A C64 maps cartridges in 8 KB at a time. No 68000 image is made smaller than one EPROM of 32 KB.
constexpr uint32_t kSmallestCartridge = 8 * kKilobyte;
constexpr uint32_t kSmallestRomOf68000 = 32 * kKilobyte;

// By default, low RAM starts this many bytes above the virtual registers, and ends where short addresses do.
constexpr uint32_t kGapAboveRegisters = 0x100;
constexpr uint32_t kLastShortAddress = 0x7fff;

// The Commander X16, the one machine with both a KERNAL and a 65C02, maps its ROM banks from here up.
constexpr uint16_t kKernalStartOf65C02 = 0xc000;

constexpr uint32_t kHighestPgzAddress = 0xffffff;

// Prog8 hands `assembler_options` to 64tass. Those that choose a file format are the defaults of poly8's keys for it.
FileFormat formatChosenBy(std::string_view assemblerOptions) {
    constexpr std::string_view kRunOption = "--output-exec=";
    const std::vector<std::string_view> options = split(assemblerOptions, ' ');
    const auto has = [&](std::string_view option) { return std::ranges::count(options, option) != 0; };

    // Of two options that contradict each other, the one that is tested later counts.
    FileFormat format;
    if (has("--atari-xex")) format.container = Container::Xex;
    if (has("--c256-pgz")) format.container = Container::Pgz;
    if (has("--cbm-prg")) format.loadAddress = LoadAddress::Always;
    if (has("--nostart") || has("-b")) format.loadAddress = LoadAddress::Never;

    // 64tass also takes a label here, which is understood as the program's entry.
    for (const std::string_view option : options) {
        if (!option.starts_with(kRunOption)) continue;
        format.pgzHasRunAddress = true;
        format.pgzRunAddress = parseNumber(option.substr(kRunOption.size()));
    }
    return format;
}

class DescriptionReader {
public:
    DescriptionReader(std::string name, FileId file, const Sources& sources, Diagnostics& diagnostics)
        : keys(file, sources, diagnostics), path(sources.file(file).name) {
        machine.name = std::move(name);
    }

    // The steps are in the order in which their defaults depend on each other.
    Machine read() && {
        // A curly quote or a non-breaking space would cause errors that do not show their cause.
        if (keys.reportLookalikes()) return std::move(machine);

        readProcessor();
        readOutputType();
        readProgramMemory();
        readDevices();
        readMemoryMap();
        readRomVectors();
        readZeroPage();
        readLibrary();
        readSystem();
        readFileFormat();
        readWorkingAreas();
        readLowRam();
        readTools();
        keys.finish();
        return std::move(machine);
    }

private:
    // Such a machine has no operating system to share zero page with, so its keys for zero page are optional.
    bool is6502WithRom() const { return machine.is6502() && keys.has("rom"); }

    uint32_t highest() const { return highestAddress(machine); }

    void readProcessor() {
        keys.require("cpu");
        keys.choose("cpu", kCpus, machine.cpu);
        keys.choose("decimal_mode", kBooleans, machine.hasDecimalMode);

        if (machine.cpu == Cpu::M68000) machine.pointerSize = 4;
        keys.choose("pointer_size", kPointerSizes, machine.pointerSize);

        keys.text("encoding", machine.encoding);
        machine.encoding = lowercase(machine.encoding);
    }

    void readOutputType() {
        if (keys.has("rom")) machine.outputType = OutputType::Rom;
        keys.choose("output_type", kOutputTypes, machine.outputType);

        if (machine.outputType != OutputType::Prg) machine.launcher = Launcher::None;
        keys.choose("launcher", kLaunchers, machine.launcher);
        keys.text("custom_launcher_code", machine.customLauncherCode);

        machine.cartridge = machine.name + "-cartridge";
        keys.text("cartridge", machine.cartridge);

        // Prog8's descriptions have this key. poly8 has no use for it: a machine can call into another bank if its
        // library has the routine for that.
        bool supportsBankedCalls = false;
        keys.choose("supports_banked_calls", kBooleans, supportsBankedCalls);

        keys.choose("tile_format", kTileFormats, machine.tileFormat);
    }

    void readProgramMemory() {
        machine.rom = keys.range("rom", highest());
        if (keys.has("rom")) keys.require("ram");
        machine.ram = keys.range("ram", highest());

        if (machine.rom) {
            machine.loadAddress = machine.rom->first;
            machine.memtop = machine.ram ? machine.ram->last + 1 : 0;
        } else {
            keys.require("load_address");
            keys.require("memtop");
        }
        keys.number("load_address", highest(), machine.loadAddress);

        // `memtop` lies one past the program's memory, so it may be $10000. With 32 bits, one more would wrap around.
        const uint32_t highestMemtop = highest() == UINT32_MAX ? UINT32_MAX : highest() + 1;
        keys.number("memtop", highestMemtop, machine.memtop);

        machine.highRam = readStartAndEnd("bss_highram");
        machine.goldenRam = readStartAndEnd("bss_goldenram");
    }

    // An area that Prog8 gives by two keys, with 0 for both if the machine lacks it.
    std::optional<AddressRange> readStartAndEnd(const std::string& stem) {
        AddressRange area;
        keys.number(stem + "_start", highest(), area.first);
        keys.number(stem + "_end", highest(), area.last);
        if (area.first > area.last) keys.error(stem + "_start", fmt::format("'{0}_end' lies below '{0}_start'", stem));
        return area.last == 0 ? std::nullopt : std::optional(area);
    }

    void readDevices() {
        machine.ioRegions = keys.ranges("io_regions", highest());

        // Unless the description knows better, reading any register may have an effect.
        machine.readSensitive = keys.ranges("read_sensitive", highest());
        if (machine.readSensitive.empty()) machine.readSensitive = machine.ioRegions;

        machine.interruptVectors = keys.ranges("interrupt_vectors", highest());
        machine.interruptVectors.push_back(machine.is6502() ? kVectorsOf6502 : kVectorsOf68000);
    }

    void readMemoryMap() {
        machine.ramRegions = keys.ranges("ram_regions", highest());
        machine.ramMirrors = keys.ranges("ram_mirrors", highest());
        machine.systemRom = keys.ranges("system_rom", highest());
        machine.systemRam = keys.ranges("system_ram", highest());
        machine.screen = keys.ranges("screen", highest());
        machine.bankedRam = keys.range("banked_ram", highest());
        machine.basicRom = keys.range("basic_rom", highest());
        keys.number("processor_port", UINT16_MAX, machine.processorPort);
        keys.list("bank_switchers", machine.bankSwitchers);
        keys.number("rom_bank_register", UINT16_MAX, machine.romBankRegister);
        keys.choose("rom_floats", kRomFloats, machine.romFloats);

        if (machine.rom && machine.ram && machine.ram->overlaps(*machine.rom))
            keys.error("ram", "'rom' and 'ram' overlap");

        // By default a machine has the RAM that its other keys name, and no 6502 runs without zero page and a stack.
        if (!machine.ramRegions.empty() || !machine.ram) return;
        machine.ramRegions = {*machine.ram};
        if (machine.is6502()) machine.ramRegions.push_back({kZeroPage.first, kStackPage.last});
        for (const auto& area : {machine.highRam, machine.goldenRam})
            if (area) machine.ramRegions.push_back(*area);
    }

    // How a 6502 finds the code in its ROM: through the CPU's vectors, or through a host, such as a C64's KERNAL, that
    // looks for a signature. Other machines accept the keys and ignore them.
    void readRomVectors() {
        std::string signature;
        for (const AddressRange& byte : keys.ranges("cartridge_signature", UINT8_MAX))
            signature += static_cast<char>(byte.first);

        std::optional<uint32_t> vectors;
        if (signature.empty()) vectors = kVectorsOf6502.first;
        keys.number("vectors", machine.is6502() ? kVectorsOf6502.first : highest(), vectors);
        if (!machine.rom || !machine.is6502()) return;

        machine.cartridgeSignature = signature;
        machine.vectors = vectors;

        // The code starts at the ROM's first byte, so the vectors cannot.
        const bool vectorsFit =
            !vectors || (*vectors > machine.rom->first && *vectors + kVectorsOf6502.size() - 1 <= machine.rom->last);
        if (!vectorsFit)
            keys.error("vectors",
                       fmt::format("the six bytes of 'vectors', at ${:04x}, must lie inside 'rom'", *vectors));

        // A description may give all of its RAM as `ram`, but zero page and the stack are not for ordinary variables.
        if (!machine.ram) return;
        machine.ram->first = std::max(machine.ram->first, kStackPage.last + 1);
        if (machine.ram->last <= kStackPage.last)
            keys.error("ram", "'ram' must reach beyond the stack, which ends at $01ff");
    }

    // Each mode that the description leaves out is like the one before it here.
    void readZeroPage() {
        if (machine.is6502() && !is6502WithRom()) keys.require("zp_fullsafe");
        const auto readMode = [&](std::string_view key, const AddressRanges& otherwise) {
            const AddressRanges given = keys.ranges(key, kZeroPage.last);
            return keys.has(key) ? given : otherwise;
        };

        AddressRanges whole;
        if (is6502WithRom()) whole = {{kFirstFreeByte, kZeroPage.last}};

        ZeroPage& zeroPage = machine.zeroPage;
        zeroPage.full = readMode("zp_fullsafe", whole);
        zeroPage.kernalSafe = readMode("zp_kernalsafe", zeroPage.full);
        zeroPage.basicSafe = readMode("zp_basicsafe", zeroPage.kernalSafe);
        zeroPage.floatSafe = readMode("zp_floatsafe", zeroPage.basicSafe);
    }

    void readLibrary() {
        keys.list("library_folders", machine.libraryFolders);
        keys.text("library", machine.libraryPath);
        if (machine.libraryPath.empty()) return;

        // Prog8 looks from the working folder only. Looking beside the description first lets the two move together.
        const std::string written = expandHomeFolder(machine.libraryPath);
        if (const std::optional<std::string> found = findFolder(written, path)) {
            machine.libraryPath = *found;
            return;
        }
        keys.error("library", fmt::format("there is no folder '{}' beside this file or in the working folder", written))
            .note({}, "correct the name, or leave 'library' out to use the generic modules");
    }

    // Prog8's descriptions do not say whether there is a KERNAL, but only Commodore's machines and their imitators
    // speak PETSCII.
    void readSystem() {
        machine.hasKernal = machine.encoding == "petscii";
        keys.choose("kernal", kBooleans, machine.hasKernal);

        if (machine.cpu == Cpu::Wdc65C02) machine.kernalStart = kKernalStartOf65C02;
        keys.number("kernal_start", UINT16_MAX, machine.kernalStart);
    }

    void readFileFormat() {
        std::string assemblerOptions;
        keys.text("assembler_options", assemblerOptions);
        FileFormat& format = machine.fileFormat;
        format = formatChosenBy(assemblerOptions);

        keys.choose("container", kContainers, format.container);
        keys.choose("load_address_header", kLoadAddresses, format.loadAddress);
        keys.number("pgz_run_address", kHighestPgzAddress, format.pgzRunAddress);
        if (format.pgzRunAddress) format.pgzHasRunAddress = true;

        // Prog8 gives a library the address on Commodore's own machines, but not on the X16.
        format.libraryHasLoadAddress = machine.hasKernal && machine.cpu == Cpu::Mos6502;
        keys.choose("library_load_address", kBooleans, format.libraryHasLoadAddress);

        // A 6502's own vectors lie at the end of its ROM, which therefore cannot be cut short.
        const bool isStartedByHost = !machine.cartridgeSignature.empty() && !machine.vectors;
        if (isStartedByHost) format.smallestRom = kSmallestCartridge;
        if (!machine.is6502()) format.smallestRom = kSmallestRomOf68000;
        keys.number("smallest_rom", highest(), format.smallestRom);
        if (format.smallestRom && machine.vectors)
            keys.error("smallest_rom", "a ROM with 'vectors' at its end cannot be cut short; leave 'smallest_rom' out");
    }

    // A working area is the virtual registers or one of the scratch locations. Calls `visit` with each one's key, its
    // size in bytes, the last address where it may lie, and its field.
    template <typename Visit>
    void forEachWorkingArea(const Visit& visit) {
        ZeroPage& page = machine.zeroPage;
        visit("virtual_registers", kVirtualRegisterBytes, highest(), machine.virtualRegisters);
        visit("zp_scratch_b1", 1, kZeroPage.last, page.scratchB1);
        visit("zp_scratch_reg", 1, kZeroPage.last, page.scratchReg);
        visit("zp_scratch_w1", 2, kZeroPage.last, page.scratchW1);
        visit("zp_scratch_w2", 2, kZeroPage.last, page.scratchW2);
        visit("zp_scratch_ptr", 2, kZeroPage.last, page.scratchPtr);
    }

    // Generated code keeps values in the working areas, so each must be RAM and share no byte with another.
    void readWorkingAreas() {
        keys.number("console_port", UINT16_MAX, machine.consolePort);
        for (const AddressRange& range : machine.ioRegions) taken.push_back({.range = range, .name = "'io_regions'"});
        if (const auto port = machine.consolePort) taken.push_back({.range = {*port, *port}, .name = "'console_port'"});
        if (machine.rom) taken.push_back({.range = *machine.rom, .name = "'rom'"});

        forEachWorkingArea([&](std::string_view key, uint32_t size, uint32_t last, auto& address) {
            const bool isUsed = machine.is6502() || key == "virtual_registers";
            if (isUsed && !is6502WithRom()) keys.require(key);

            std::optional<uint32_t> first;
            keys.number(key, last - size + 1, first);
            if (!first || !isUsed) return;
            address = *first;
            claim(key, {*first, *first + size - 1});
        });
        if (!is6502WithRom()) return;

        // Only now that all the given areas are known can the others take the first room that is left in zero page.
        forEachWorkingArea([&](std::string_view key, uint32_t size, uint32_t, auto& address) {
            if (keys.has(key)) return;
            const auto first = static_cast<uint32_t>(Obstacles(kZeroPage, taken).firstFit(kFirstFreeByte, size));
            const AddressRange area{first, first + size - 1};
            if (!kZeroPage.contains(area.last)) keys.require(key);
            address = first;
            taken.push_back({.range = area});
        });
    }

    // Adds the area that a key gives to `taken`, with an error if it overlaps anything there.
    void claim(std::string_view key, AddressRange area) {
        const auto met =
            std::ranges::find_if(taken, [&](const Reservation& each) { return each.range.overlaps(area); });
        if (met != taken.end())
            keys.error(key, fmt::format("'{}' lies on {}; give it {} of RAM to itself", key, describe(*met),
                                        area.size() == 1 ? "a byte" : fmt::format("{} bytes", area.size())));
        taken.push_back({.range = area, .name = fmt::format("'{}'", key)});
    }

    void readLowRam() {
        // The empty value says that the machine has none.
        const AddressRanges given = keys.ranges("low_ram", kLastShortAddress);
        if (given.size() > 1) keys.error("low_ram", "'low_ram' must be one range, or be empty");
        if (machine.cpu != Cpu::M68000) return;

        if (!keys.has("low_ram")) {
            // The sum would wrap for registers at the top of memory, and lie among the vectors for very low ones.
            if (machine.virtualRegisters > kLastShortAddress - kGapAboveRegisters) return;
            const uint32_t first = std::max(machine.virtualRegisters + kGapAboveRegisters, kVectorsOf68000.last + 1);
            machine.lowRam = {first, kLastShortAddress};
        } else if (!given.empty()) {
            machine.lowRam = given.front();
            taken.push_back({.range = {0, kVectorsOf68000.last}, .name = "the CPU's vectors"});
            claim("low_ram", given.front());
        }
    }

    // What runs and debugs the image.
    void readTools() {
        if (machine.cpu == Cpu::M68000) {
            // QEMU's board is the only one that poly8 has for this CPU, and it boots ELF files.
            machine.board = machine.outputType == OutputType::Elf ? Board::Virt : Board::None;
            keys.choose("simulator", kBoardsOf68000, machine.board);
        } else {
            machine.board = machine.outputType == OutputType::Nes ? Board::Nes : Board::Plain;
            keys.choose("simulator", kBoardsOf6502, machine.board);
        }

        if (!machine.is6502()) machine.labelFormat = LabelFormat::None;
        if (machine.outputType == OutputType::Nes && machine.rom) machine.labelFormat = LabelFormat::Nes;
        keys.choose("label_format", kLabelFormats, machine.labelFormat);
        if (machine.labelFormat == LabelFormat::Nes && !keys.has("rom"))
            keys.error("label_format", "a NES's labels are for a machine with a 'rom'");

        keys.list("emulators", machine.emulators);
    }

    Keys keys;
    std::string path;  // of the description
    Machine machine;
    std::vector<Reservation> taken;  // what no further working area may overlap
};

// A custom machine that is named like a built-in one is a variant of it, and shares its library. Any other gets the
// modules that need nothing but its CPU.
std::vector<std::string> defaultLibraryFolders(const Machine& machine) {
    Sources sources;
    Diagnostics diagnostics;
    if (const auto namesake = builtInMachine(machine.name, sources, diagnostics)) return namesake->libraryFolders;

    if (machine.is6502() && machine.rom) return {"board", "mos6502", "common"};
    if (machine.is6502()) return {"mos6502", "common"};
    return {machine.cpu == Cpu::M68000 ? "m68k" : "virtual", "common"};
}

}  // namespace

std::optional<Machine> readMachine(std::string name, FileId file, const Sources& sources, Diagnostics& diagnostics) {
    const size_t earlierErrors = diagnostics.errorCount();
    Machine machine = DescriptionReader(std::move(name), file, sources, diagnostics).read();
    if (diagnostics.errorCount() != earlierErrors) return std::nullopt;

    // A built-in machine would be its own namesake.
    if (machine.libraryFolders.empty() && !sources.file(file).isLibrary)
        machine.libraryFolders = defaultLibraryFolders(machine);
    return machine;
}

}  // namespace poly8
