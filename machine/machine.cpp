// Turns the keys of a .properties file into a Machine. Every key is read in `Description::read`.
#include "machine/machine.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "machine/keys.hpp"
#include "machine/reserved_memory.hpp"
#include "stdlib/embedded.hpp"
#include "support/text.hpp"

namespace poly8 {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kFolder = "machines/";
constexpr std::string_view kSuffix = ".properties";

// A 6510 has its port in the two bytes below.
constexpr uint32_t kFirstFreeByte = 0x02;

constexpr Choice<Cpu> kCpus[] = {
    {"6502", Cpu::Mos6502}, {"65c02", Cpu::Wdc65C02}, {"68000", Cpu::M68000}, {"vm", Cpu::Vm}};
constexpr Choice<OutputType> kOutputTypes[] = {
    {"prg", OutputType::Prg}, {"raw", OutputType::Raw}, {"library", OutputType::Library},
    {"xex", OutputType::Xex}, {"elf", OutputType::Elf}, {"p8vm", OutputType::P8vm},
    {"nes", OutputType::Nes}, {"crt", OutputType::Crt}, {"megadrive", OutputType::MegaDrive},
    {"rom", OutputType::Rom}};
constexpr Choice<Launcher> kLaunchers[] = {{"basic", Launcher::Basic}, {"none", Launcher::None}};
constexpr Choice<TileFormat> kTileFormats[] = {
    {"c64", TileFormat::C64}, {"nes", TileFormat::Nes}, {"megadrive", TileFormat::MegaDrive}};
constexpr Choice<bool> kBooleans[] = {{"true", true}, {"false", false}};
constexpr Choice<uint32_t> kPointerSizes[] = {{"2", 2}, {"4", 4}};

class Description {
public:
    Description(FileId file, const Sources& sources, Diagnostics& diagnostics)
        : keys(file, sources, diagnostics), folder(fs::path(sources.file(file).name).parent_path()) {}

    Machine read(std::string name) {
        Machine machine{.name = std::move(name)};
        if (keys.reportLookalikes()) return machine;
        keys.require("cpu");
        keys.choose("cpu", kCpus, machine.cpu);
        keys.choose("decimal_mode", kBooleans, machine.hasDecimalMode);
        if (machine.cpu == Cpu::M68000) machine.pointerSize = 4;
        keys.choose("pointer_size", kPointerSizes, machine.pointerSize);
        keys.text("encoding", machine.encoding);
        machine.encoding = lowercase(machine.encoding);
        if (keys.has("rom")) machine.outputType = OutputType::Rom;
        keys.choose("output_type", kOutputTypes, machine.outputType);
        if (machine.outputType != OutputType::Prg) machine.launcher = Launcher::None;
        keys.choose("launcher", kLaunchers, machine.launcher);
        keys.choose("supports_banked_calls", kBooleans, machine.supportsBankedCalls);
        keys.choose("tile_format", kTileFormats, machine.tileFormat);
        const bool isBoard = machine.is6502() && keys.has("rom");
        readMemory(machine);
        readZeroPage(machine.zeroPage, isBoard, machine.is6502() && !isBoard);
        keys.list("library_folders", machine.libraryFolders);
        readLibrary(machine.libraryPath);
        keys.text("custom_launcher_code", machine.customLauncherCode);
        keys.text("assembler_options", machine.assemblerOptions);
        machine.hasKernal = machine.encoding == "petscii";
        keys.choose("kernal", kBooleans, machine.hasKernal);
        machine.libraryHasLoadAddress = machine.hasKernal && machine.cpu == Cpu::Mos6502;
        keys.choose("library_load_address", kBooleans, machine.libraryHasLoadAddress);
        keys.number("console_port", 0xffff, machine.consolePort);
        keys.list("emulators", machine.emulators);
        readWorkingBytes(machine, isBoard);
        keys.finish();
        return machine;
    }

private:
    void readMemory(Machine& machine) {
        highest = machine.pointerSize == 2 ? 0xffff : UINT32_MAX;
        machine.rom = keys.range("rom", highest);
        if (keys.has("rom")) keys.require("ram");
        machine.ram = keys.range("ram", highest);
        if (machine.rom) {
            machine.loadAddress = machine.rom->first;
            machine.memtop = machine.ram ? machine.ram->last + 1 : 0;
        } else {
            keys.require("load_address");
            keys.require("memtop");
        }
        keys.number("load_address", highest, machine.loadAddress);
        keys.number("memtop", std::max(highest, highest + 1), machine.memtop);
        machine.highRam = startAndEnd("bss_highram");
        machine.goldenRam = startAndEnd("bss_goldenram");
        machine.ioRegions = keys.ranges("io_regions", highest);
        machine.readSensitive = keys.ranges("read_sensitive", highest);
        if (machine.readSensitive.empty()) machine.readSensitive = machine.ioRegions;
        machine.interruptVectors = keys.ranges("interrupt_vectors", highest);
        machine.interruptVectors.push_back(machine.is6502() ? AddressRange{0xfffa, 0xffff} : AddressRange{8, 0x3ff});
        readMemoryMap(machine);
        if (machine.rom && machine.ram && machine.ram->overlaps(*machine.rom))
            keys.error("ram", "'rom' and 'ram' overlap");
        readVectors(machine);
    }

    void readMemoryMap(Machine& machine) {
        machine.ramRegions = keys.ranges("ram_regions", highest);
        machine.ramMirrors = keys.ranges("ram_mirrors", highest);
        machine.systemRom = keys.ranges("system_rom", highest);
        machine.systemRam = keys.ranges("system_ram", highest);
        machine.screen = keys.ranges("screen", highest);
        machine.bankedRam = keys.range("banked_ram", highest);
        machine.basicRom = keys.range("basic_rom", highest);
        keys.number("processor_port", 0xffff, machine.processorPort);
        keys.list("bank_switchers", machine.bankSwitchers);

        // A board has the RAM that its other keys name, and no 6502 runs without zero page and a stack.
        if (!machine.ramRegions.empty() || !machine.ram) return;
        machine.ramRegions = {*machine.ram};
        if (machine.is6502()) machine.ramRegions.push_back({0, 0x1ff});
        for (const auto& area : {machine.highRam, machine.goldenRam})
            if (area) machine.ramRegions.push_back(*area);
    }

    // Only a 6502 that runs from ROM has a use for these keys.
    void readVectors(Machine& machine) {
        constexpr uint32_t kVectors = 0xfffa;
        constexpr uint32_t kAfterStack = 0x200;
        std::string signature;
        for (const AddressRange& byte : keys.ranges("cartridge_signature", 0xff))
            signature += static_cast<char>(byte.first);
        std::optional<uint32_t> vectors;
        if (signature.empty()) vectors = kVectors;
        keys.number("vectors", machine.is6502() ? kVectors : highest, vectors);
        if (!machine.rom || !machine.is6502()) return;

        machine.cartridgeSignature = signature;
        machine.vectors = vectors;
        if (vectors && (*vectors <= machine.rom->first || *vectors + 5 > machine.rom->last))
            keys.error("vectors",
                       fmt::format("the six bytes of 'vectors', at ${:04x}, must lie inside 'rom'", *vectors));

        // Zero page and the stack are not for ordinary variables.
        if (machine.ram) machine.ram->first = std::max(machine.ram->first, kAfterStack);
        if (machine.ram && machine.ram->last < kAfterStack)
            keys.error("ram", "'ram' must reach beyond the stack, which ends at $01ff");
    }

    // With no system beneath it, a program has all of zero page unless the description says otherwise.
    void readZeroPage(ZeroPage& zeroPage, bool isBoard, bool isRequired) {
        if (isRequired) keys.require("zp_fullsafe");
        const auto mode = [&](std::string_view key, const AddressRanges& otherwise) {
            const AddressRanges given = keys.ranges(key, 0xff);
            return keys.has(key) ? given : otherwise;
        };
        zeroPage.full = mode("zp_fullsafe", isBoard ? AddressRanges{{kFirstFreeByte, 0xff}} : AddressRanges{});
        zeroPage.kernalSafe = mode("zp_kernalsafe", zeroPage.full);
        zeroPage.basicSafe = mode("zp_basicsafe", zeroPage.kernalSafe);
        zeroPage.floatSafe = mode("zp_floatsafe", zeroPage.basicSafe);
    }

    // The virtual registers and the scratch bytes, of which no two may share a byte. Those that a board does not place
    // take the first room in zero page that the others and its devices leave.
    void readWorkingBytes(Machine& machine, bool isBoard) {
        std::vector<Reservation> taken;
        for (const AddressRange& range : machine.ioRegions) taken.push_back({.range = range, .name = "'io_regions'"});
        if (const auto port = machine.consolePort) taken.push_back({.range = {*port, *port}, .name = "'console_port'"});
        if (machine.rom) taken.push_back({.range = *machine.rom, .name = "'rom'"});

        const auto forEachArea = [&](const auto& visit) {
            ZeroPage& page = machine.zeroPage;
            visit("virtual_registers", kVirtualRegisterBytes, highest, machine.virtualRegisters);
            visit("zp_scratch_b1", 1, 0xff, page.scratchB1);
            visit("zp_scratch_reg", 1, 0xff, page.scratchReg);
            visit("zp_scratch_w1", 2, 0xff, page.scratchW1);
            visit("zp_scratch_w2", 2, 0xff, page.scratchW2);
            visit("zp_scratch_ptr", 2, 0xff, page.scratchPtr);
        };
        forEachArea([&](std::string_view key, uint32_t size, uint32_t last, auto& address) {
            const bool isUsed = machine.is6502() || key == "virtual_registers";
            if (isUsed && !isBoard) keys.require(key);
            std::optional<uint32_t> first;
            keys.number(key, last - size + 1, first);
            if (!first || !isUsed) return;

            address = *first;
            const AddressRange area{*first, *first + size - 1};
            const auto met =
                std::ranges::find_if(taken, [&](const Reservation& each) { return each.range.overlaps(area); });
            if (met != taken.end())
                keys.error(key, fmt::format("'{}' lies on {}; give it {} of RAM to itself", key, describe(*met),
                                            size == 1 ? "a byte" : fmt::format("{} bytes", size)));
            taken.push_back({.range = area, .name = fmt::format("'{}'", key)});
        });
        forEachArea([&](std::string_view key, uint32_t size, uint32_t, auto& address) {
            if (!isBoard || keys.has(key)) return;
            const auto first = static_cast<uint32_t>(Obstacles({0, 0xff}, taken).firstFit(kFirstFreeByte, size));
            if (first + size > 0x100) keys.require(key);
            address = first;
            taken.push_back({.range = {first, first + size - 1}});
        });
    }

    // The folder is sought beside the description, and then from the working folder, as Prog8 does.
    void readLibrary(std::string& path) {
        keys.text("library", path);
        if (path.empty()) return;
        if (const char* home = std::getenv("HOME"); home != nullptr && path.starts_with('~')) path.replace(0, 1, home);

        std::error_code ignored;
        if (fs::is_directory(folder / path, ignored))
            path = (folder / path).string();
        else if (!fs::is_directory(path, ignored))
            keys.error("library",
                       fmt::format("there is no folder '{}' beside this file or in the working folder", path))
                .note({}, "correct the name, or leave 'library' out to use the generic modules");
    }

    // An area given by two keys, with 0 for both if the machine lacks it.
    std::optional<AddressRange> startAndEnd(const std::string& stem) {
        AddressRange area;
        keys.number(stem + "_start", highest, area.first);
        keys.number(stem + "_end", highest, area.last);
        if (area.first > area.last) keys.error(stem + "_start", fmt::format("'{0}_end' lies below '{0}_start'", stem));
        return area.last == 0 ? std::nullopt : std::optional(area);
    }

    Keys keys;
    fs::path folder;  // of the description
    uint32_t highest = 0xffff;
};

// A custom machine named like a built-in one shares its library; any other gets the portable modules for its CPU.
std::vector<std::string> defaultLibraryFolders(const Machine& machine) {
    Sources sources;
    Diagnostics diagnostics;
    if (const auto namesake = builtInMachine(machine.name, sources, diagnostics)) return namesake->libraryFolders;
    if (machine.is6502() && machine.rom) return {"board", "mos6502", "common"};
    return {machine.is6502() ? "mos6502" : machine.cpu == Cpu::M68000 ? "m68k" : "virtual", "common"};
}

}  // namespace

bool contains(const AddressRanges& ranges, uint32_t address) {
    return std::ranges::any_of(ranges, [&](const AddressRange& range) { return range.contains(address); });
}

uint32_t Machine::unmirrored(uint32_t address) const {
    if (ramRegions.empty()) return address;
    for (const AddressRange& mirror : ramMirrors)
        if (mirror.contains(address))
            return ramRegions.front().first + (address - mirror.first) % (uint64_t{ramRegions.front().size() - 1} + 1);
    return address;
}

std::vector<std::string> builtInMachineNames() {
    std::vector<std::string> names;
    for (const EmbeddedFile& file : embeddedFiles())
        if (file.path.starts_with(kFolder) && file.path.ends_with(kSuffix))
            names.emplace_back(file.path.substr(kFolder.size(), file.path.size() - kFolder.size() - kSuffix.size()));
    return names;
}

std::optional<Machine> builtInMachine(std::string_view name, Sources& sources, Diagnostics& diagnostics) {
    const std::string path = fmt::format("{}{}{}", kFolder, name, kSuffix);
    const auto text = embeddedFile(path);
    if (!text) return std::nullopt;
    return readMachine(std::string(name), sources.add("library:" + path, std::string(*text), true), sources,
                       diagnostics);
}

std::optional<Machine> readMachine(std::string name, FileId file, const Sources& sources, Diagnostics& diagnostics) {
    const size_t errors = diagnostics.errorCount();
    Machine machine = Description(file, sources, diagnostics).read(std::move(name));
    if (diagnostics.errorCount() != errors) return std::nullopt;
    if (machine.libraryFolders.empty() && !sources.file(file).isLibrary)
        machine.libraryFolders = defaultLibraryFolders(machine);
    return machine;
}

}  // namespace poly8
