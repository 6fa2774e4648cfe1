// Turns the keys of a .properties file into a Machine. Every key is read in `Description::read`.
#include "frontend/machine/machine.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/base/lookalikes.hpp"
#include "frontend/base/text.hpp"
#include "frontend/machine/properties.hpp"
#include "stdlib/embedded.hpp"

namespace poly8 {
namespace {

constexpr std::string_view kFolder = "machines/";
constexpr std::string_view kSuffix = ".properties";

template <typename T>
struct Choice {
    std::string_view name;
    T value;
};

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
        : file(file), unread(readProperties(file, sources)), sources(sources), diagnostics(diagnostics) {}

    Machine read(std::string name) {
        Machine machine{.name = std::move(name)};
        if (reportLookalikes()) return machine;
        require("cpu");
        choose("cpu", kCpus, machine.cpu);
        choose("decimal_mode", kBooleans, machine.hasDecimalMode);
        if (machine.cpu == Cpu::M68000) machine.pointerSize = 4;
        choose("pointer_size", kPointerSizes, machine.pointerSize);
        text("encoding", machine.encoding);
        machine.encoding = lowercase(machine.encoding);
        if (unread.contains("rom")) machine.outputType = OutputType::Rom;
        choose("output_type", kOutputTypes, machine.outputType);
        if (machine.outputType != OutputType::Prg) machine.launcher = Launcher::None;
        choose("launcher", kLaunchers, machine.launcher);
        choose("supports_banked_calls", kBooleans, machine.supportsBankedCalls);
        choose("tile_format", kTileFormats, machine.tileFormat);
        const bool isBoard = machine.is6502() && unread.contains("rom");
        if (isBoard) takeWholeZeroPage(machine);
        if (!isBoard) require("virtual_registers");
        readMemory(machine);
        readZeroPage(machine.zeroPage, machine.is6502() && !isBoard);
        list("library_folders", machine.libraryFolders);
        text("library", machine.libraryPath);
        text("custom_launcher_code", machine.customLauncherCode);
        text("assembler_options", machine.assemblerOptions);
        machine.hasKernal = machine.encoding == "petscii";
        choose("kernal", kBooleans, machine.hasKernal);
        machine.libraryHasLoadAddress = machine.hasKernal && machine.cpu == Cpu::Mos6502;
        choose("library_load_address", kBooleans, machine.libraryHasLoadAddress);
        number("console_port", 0xffff, machine.consolePort);
        list("emulators", machine.emulators);
        for (const auto& [key, property] : unread)
            diagnostics.warning(property.keySpan, fmt::format("'{}' is not a key of a machine description", key));
        return machine;
    }

private:
    // With no system beneath it, a program has all of zero page unless the description says otherwise.
    static void takeWholeZeroPage(Machine& machine) {
        machine.virtualRegisters = 0x02;
        machine.zeroPage = {.scratchB1 = 0x22,
                            .scratchReg = 0x23,
                            .scratchW1 = 0x24,
                            .scratchW2 = 0x26,
                            .scratchPtr = 0x28,
                            .full = {{0x02, 0xff}}};
    }

    // Only up to where a comment may start, be it in the launcher's assembly.
    bool reportLookalikes() {
        const size_t errors = diagnostics.errorCount();
        for (const auto& [key, property] : unread) {
            Span span = join(property.keySpan, property.valueSpan);
            span.end = span.begin + std::min<size_t>(sources.text(span).find_first_of("#;"), span.end - span.begin);
            reportLookalike(span, sources, diagnostics);
        }
        return diagnostics.errorCount() != errors;
    }

    void readMemory(Machine& machine) {
        highest = machine.pointerSize == 2 ? 0xffff : UINT32_MAX;
        machine.rom = range("rom");
        if (machine.rom) require("ram");
        machine.ram = range("ram");
        if (machine.rom) {
            machine.loadAddress = machine.rom->first;
            machine.memtop = machine.ram ? machine.ram->last + 1 : 0;
        } else {
            require("load_address");
            require("memtop");
        }
        number("load_address", highest, machine.loadAddress);
        number("memtop", std::max(highest, highest + 1), machine.memtop);
        machine.highRam = startAndEnd("bss_highram");
        machine.goldenRam = startAndEnd("bss_goldenram");
        machine.ioRegions = ranges("io_regions", highest);
        machine.readSensitive = ranges("read_sensitive", highest);
        if (machine.readSensitive.empty()) machine.readSensitive = machine.ioRegions;
        readMemoryMap(machine);
        if (machine.rom && machine.is6502()) readVectors(machine, *machine.rom);
        number("virtual_registers", highest - 31, machine.virtualRegisters);
    }

    void readMemoryMap(Machine& machine) {
        machine.ramRegions = ranges("ram_regions", highest);
        machine.ramMirrors = ranges("ram_mirrors", highest);
        machine.systemRom = ranges("system_rom", highest);
        machine.systemRam = ranges("system_ram", highest);
        machine.screen = ranges("screen", highest);
        machine.bankedRam = range("banked_ram");
        machine.basicRom = range("basic_rom");
        number("processor_port", 0xffff, machine.processorPort);
        list("bank_switchers", machine.bankSwitchers);

        // A board has the RAM that its other keys name, and no 6502 runs without zero page and a stack.
        if (!machine.ramRegions.empty() || !machine.ram) return;
        machine.ramRegions = {*machine.ram};
        if (machine.is6502()) machine.ramRegions.push_back({0, 0x1ff});
        for (const auto& area : {machine.highRam, machine.goldenRam})
            if (area) machine.ramRegions.push_back(*area);
    }

    void readVectors(Machine& machine, AddressRange rom) {
        constexpr uint32_t kVectors = 0xfffa;
        constexpr uint32_t kAfterStack = 0x200;
        for (const AddressRange& byte : ranges("cartridge_signature", 0xff))
            machine.cartridgeSignature += static_cast<char>(byte.first);
        const auto given = unread.find("vectors");
        const Span span = given == unread.end() ? Span{file, 0, 0} : given->second.valueSpan;
        if (machine.cartridgeSignature.empty()) machine.vectors = kVectors;
        number("vectors", kVectors, machine.vectors);
        if (machine.vectors && (*machine.vectors <= rom.first || *machine.vectors + 5 > rom.last))
            diagnostics.error(
                span, fmt::format("the six bytes of 'vectors', at ${:04x}, must lie inside 'rom'", *machine.vectors));
        if (machine.ram && machine.ram->first <= rom.last && rom.first <= machine.ram->last)
            diagnostics.error({file, 0, 0}, "'rom' and 'ram' overlap");
        // Zero page and the stack are not for ordinary variables.
        if (machine.ram) machine.ram->first = std::max(machine.ram->first, kAfterStack);
        if (machine.ram && machine.ram->last < kAfterStack)
            diagnostics.error({file, 0, 0}, "'ram' must reach beyond the stack, which ends at $01ff");
    }

    void readZeroPage(ZeroPage& zeroPage, bool required) {
        const auto scratch = [&](std::string_view key, uint32_t size, uint8_t& address) {
            if (required) require(key);
            number(key, 0x100 - size, address);
        };
        scratch("zp_scratch_b1", 1, zeroPage.scratchB1);
        scratch("zp_scratch_reg", 1, zeroPage.scratchReg);
        scratch("zp_scratch_w1", 2, zeroPage.scratchW1);
        scratch("zp_scratch_w2", 2, zeroPage.scratchW2);
        scratch("zp_scratch_ptr", 2, zeroPage.scratchPtr);
        if (required) require("zp_fullsafe");
        const auto mode = [&](std::string_view key, const AddressRanges& otherwise) {
            return unread.contains(key) ? ranges(key, 0xff) : otherwise;
        };
        zeroPage.full = mode("zp_fullsafe", zeroPage.full);
        zeroPage.kernalSafe = mode("zp_kernalsafe", zeroPage.full);
        zeroPage.basicSafe = mode("zp_basicsafe", zeroPage.kernalSafe);
        zeroPage.floatSafe = mode("zp_floatsafe", zeroPage.basicSafe);
    }

    void require(std::string_view key) {
        if (!unread.contains(key))
            diagnostics.error({file, 0, 0}, fmt::format("the machine description needs the key '{}'", key));
    }

    std::optional<Property> take(std::string_view key) {
        const auto found = unread.find(key);
        if (found == unread.end()) return std::nullopt;
        return unread.extract(found).mapped();
    }

    // A number or a choice may have a comment after it.
    static std::string_view withoutComment(const Property& property) {
        return trim(std::string_view(property.value).substr(0, property.value.find('#')));
    }

    void text(std::string_view key, std::string& result) {
        if (const auto property = take(key)) result = property->value;
    }

    void list(std::string_view key, std::vector<std::string>& result) {
        if (const auto property = take(key))
            for (const std::string_view item : split(property->value, ',')) result.emplace_back(item);
    }

    template <typename T, size_t N>
    void choose(std::string_view key, const Choice<T> (&choices)[N], T& result) {
        const auto property = take(key);
        if (!property) return;
        std::string names;
        for (const Choice<T>& choice : choices) {
            if (choice.name == lowercase(withoutComment(*property))) {
                result = choice.value;
                return;
            }
            names += fmt::format("{}{}", names.empty() ? "" : ", ", choice.name);
        }
        diagnostics.error(property->valueSpan, fmt::format("'{}' must be one of: {}", key, names));
    }

    template <typename T>
    void number(std::string_view key, uint32_t most, T& result) {
        const auto property = take(key);
        if (!property) return;
        const auto value = parseNumber(withoutComment(*property));
        if (value && *value <= most)
            result = *value;
        else
            diagnostics.error(property->valueSpan, fmt::format("'{}' must be a number from 0 to ${:x}", key, most));
    }

    AddressRanges ranges(std::string_view key, uint32_t most) {
        const auto property = take(key);
        if (!property) return {};
        AddressRanges result;
        for (const std::string_view item : split(withoutComment(*property), ',')) {
            const size_t dash = item.find('-');
            const auto first = parseNumber(trim(item.substr(0, dash)));
            const auto last = dash == std::string_view::npos ? first : parseNumber(trim(item.substr(dash + 1)));
            if (first && last && *first <= *last && *last <= most)
                result.push_back({*first, *last});
            else
                diagnostics.error(
                    property->valueSpan,
                    fmt::format("'{}' in '{}' is not an address or a rising range within $0-${:x}", item, key, most));
        }
        return result;
    }

    std::optional<AddressRange> range(std::string_view key) {
        if (!unread.contains(key)) return std::nullopt;
        const Span span = unread.find(key)->second.valueSpan;
        const size_t errors = diagnostics.errorCount();
        const AddressRanges all = ranges(key, highest);
        if (all.size() == 1) return all.front();
        if (diagnostics.errorCount() == errors)
            diagnostics.error(span, fmt::format("'{}' must be one range, such as $8000-$ffff", key));
        return std::nullopt;
    }

    // An area given by two keys, with 0 for both if the machine lacks it.
    std::optional<AddressRange> startAndEnd(const std::string& stem) {
        AddressRange area;
        number(stem + "_start", highest, area.first);
        number(stem + "_end", highest, area.last);
        if (area.first > area.last)
            diagnostics.error({file, 0, 0}, fmt::format("'{0}_end' lies below '{0}_start'", stem));
        return area.last == 0 ? std::nullopt : std::optional(area);
    }

    FileId file;
    std::map<std::string, Property, std::less<>> unread;
    const Sources& sources;
    Diagnostics& diagnostics;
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
