// What debuggers and people are told about an assembled program's symbols and memory.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "backends/assembler/formats/debugger_names.hpp"
#include "backends/assembler/formats/output.hpp"
#include "backends/assembler/layout_check.hpp"

namespace poly8::assembler {
namespace {

struct Place {
    uint32_t address;
    std::string name;
    const Symbol* symbol;
};

// The subs, variables and labels, by address. At one address a sub or variable comes before a label.
std::vector<Place> places(const Assembled& assembled) {
    std::vector<Place> result;
    for (size_t index = 0; index < assembled.values.size(); ++index) {
        const Symbol& symbol = assembled.program.symbols[index];
        const std::optional<int64_t> value = assembled.values[index];
        const bool isPlace =
            symbol.kind == SymbolKind::Sub || symbol.kind == SymbolKind::Variable || symbol.kind == SymbolKind::Label;
        if (isPlace && value && !symbol.shownName.empty())
            result.push_back(
                {static_cast<uint32_t>(*value), assembled.qualifiedName(static_cast<SymbolId>(index)), &symbol});
    }
    std::ranges::stable_sort(result, {},
                             [](const Place& place) { return std::pair(place.address, place.symbol->kind); });
    return result;
}

// The name as assembly spells it, which is what Prog8's own label files have.
std::string assemblyName(const Program& program, const Symbol& symbol) {
    const std::string& own = symbol.name.empty() ? symbol.shownName : symbol.name;
    return symbol.scope == SymbolId::Root
               ? own
               : assemblyName(program, program[symbol.scope]) + (own.empty() ? "" : ":" + own);
}

OutputFile viceLabels(const Assembled& assembled) {
    OutputFile file{".vice-mon-list"};
    const std::vector<Place> all = places(assembled);
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const Place& place : all) names.push_back(assemblyName(assembled.program, *place.symbol));
    names = debuggerNames(names, ":");
    for (size_t at = 0; at < all.size(); ++at) file.content += fmt::format("al {:x} .{}\n", all[at].address, names[at]);

    if (!assembled.program.breakpoints.empty()) file.content += "del\n";
    for (const SymbolId breakpoint : assembled.program.breakpoints)
        if (const std::optional<int64_t> address = assembled.value(breakpoint))
            file.content += fmt::format("break ${:x}\n", *address);
    return file;
}

// FCEUX has a file for RAM and one for each bank of 16 KB. Mesen has one, with offsets into each memory. Both take
// one name for an address.
std::vector<OutputFile> nesLabels(const Assembled& assembled, AddressRange rom) {
    constexpr uint32_t kBank = 0x4000;
    constexpr uint32_t kInternalRam = 0x800;
    std::vector<OutputFile> files{{".mlb"}, {".nes.ram.nl"}, {".nes.0.nl"}};
    std::vector<Place> all = places(assembled);
    all.erase(std::ranges::unique(all, {}, &Place::address).begin(), all.end());
    std::vector<std::string> names;
    names.reserve(all.size());
    for (const Place& place : all) names.push_back(place.name);
    const std::vector<std::string> dotted = debuggerNames(names, ".");
    const std::vector<std::string> flat = debuggerNames(names, "");

    for (size_t at = 0; at < all.size(); ++at) {
        const Place& place = all[at];
        const bool inRom = rom.contains(place.address);
        const size_t bank = inRom ? 2 + ((place.address - rom.first) / kBank) : 1;
        while (files.size() <= bank) files.push_back({fmt::format(".nes.{}.nl", files.size() - 2)});
        files[bank].content += fmt::format("${:04X}#{}#\n", place.address, dotted[at]);
        const char memory = inRom ? 'P' : place.address < kInternalRam ? 'R' : 'G';
        files[0].content += fmt::format("{}:{:04X}:{}\n", memory, place.address - (inRom ? rom.first : 0), flat[at]);
    }
    return files;
}

std::string fullness(std::string_view name, uint64_t used, uint64_t available) {
    return fmt::format("  {:<10} {:>7} of {} bytes ({}%)", name, used, available,
                       available == 0 ? 0 : (100 * used + available - 1) / available);
}

}  // namespace

std::vector<OutputFile> labelFiles(const Assembled& assembled) {
    const Program& program = assembled.program;
    if (program.settings.outputType == OutputType::Nes && program.machine.rom)
        return nesLabels(assembled, *program.machine.rom);
    if (program.machine.is6502()) return {viceLabels(assembled)};
    return {};
}

std::string usageReport(const Assembled& assembled) {
    const Program& program = assembled.program;
    std::string report;
    for (size_t index = 0; index < program.regions.size(); ++index) {
        const Region& region = program.regions[index];
        uint64_t stored = 0;
        uint64_t reserved = 0;
        uint32_t last = region.range.first;
        for (const PlacedSegment& segment : assembled.segments) {
            const std::optional<AddressRange> extent = extentIn(assembled, segment, index);
            if (!extent) continue;
            (segment.stored ? stored : reserved) += segment.size;
            last = std::max(last, extent->last);
        }
        report += fullness(region.name, stored + reserved, uint64_t{region.range.last} - region.range.first + 1);
        if (stored + reserved != 0) report += fmt::format(", ${:04x}-${:04x}", region.range.first, last);
        if (stored != 0 && reserved != 0 && index == 0)
            report += fmt::format(": {} of code and data, {} of variables", stored, reserved);
        report += '\n';
    }
    if (program.machine.is6502())
        report += fullness("zero page", program.zeroPageUsed, program.zeroPageAvailable) + '\n';
    return report;
}

std::string variableReport(const Assembled& assembled) {
    std::string report;
    for (const Place& place : places(assembled))
        if (place.symbol->kind == SymbolKind::Variable)
            report += fmt::format("${:04x} {:6}  {}\n", place.address, place.symbol->size, place.name);
    return report;
}

std::string copyReport(const Assembled& assembled, const Sources& sources) {
    std::string report;
    for (const auto& [id, why] : assembled.program.whyInRam) {
        const auto& [span, reason] = why;
        const Position position = sources.position(span);
        report += fmt::format("{}:{}:{}: note: '{}' is in RAM because {}\n", sources.file(span.file).name,
                              position.line, position.column, assembled.qualifiedName(id), reason);
    }
    return report;
}

AddressMap::AddressMap(const Assembled& assembled) {
    for (const PlacedSegment& segment : assembled.segments)
        for (const Line& line : segment.lines)
            if (line.size != 0) lines.push_back(&line);
    std::ranges::stable_sort(lines, {}, &Line::address);
}

const Line* AddressMap::find(uint32_t address) const {
    const auto after = std::ranges::upper_bound(lines, address, {}, &Line::address);
    if (after == lines.begin()) return nullptr;
    const Line* line = *std::prev(after);
    return address - line->address < line->size ? line : nullptr;
}

}  // namespace poly8::assembler
