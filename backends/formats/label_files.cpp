// Each format is a line of text for a name:
//
//     VICE    al 812 .p8b_main:p8s_start     a command for its monitor
//     FCEUX   $C012#main.start#              in one file for RAM, and one for each bank of ROM
//     Mesen   P:4012:main_start              a memory, and an offset into it
#include "backends/formats/label_files.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "backends/formats/debugger_names.hpp"
#include "backends/formats/places.hpp"

namespace poly8::formats {
namespace {

// The name as assembly spells it, which is what Prog8's own label files have.
std::string assemblyName(const assembler::Program& program, const Symbol& symbol) {
    const std::string& own = symbol.name.empty() ? symbol.shownName : symbol.name;
    if (symbol.scope == SymbolId::Root) return own;

    const std::string outer = assemblyName(program, program[symbol.scope]);
    return own.empty() ? outer : outer + ":" + own;
}

OutputFile viceLabels(const Assembled& assembled) {
    const std::vector<Place> places = namedPlaces(assembled);
    std::vector<std::string> names;
    names.reserve(places.size());
    for (const Place& place : places) names.push_back(assemblyName(assembled.program, *place.symbol));
    names = debuggerNames(names, ":");

    OutputFile file{".vice-mon-list"};
    for (size_t at = 0; at < places.size(); ++at)
        file.content += fmt::format("al {:x} .{}\n", places[at].address, names[at]);

    // `del` removes the breakpoints of an earlier build, if the file is loaded into a running monitor.
    if (!assembled.program.breakpoints.empty()) file.content += "del\n";
    for (const SymbolId breakpoint : assembled.program.breakpoints)
        if (const std::optional<int64_t> address = assembled.value(breakpoint))
            file.content += fmt::format("break ${:x}\n", *address);
    return file;
}

// P is the program's ROM, R the console's own RAM, and G a register.
std::string mesenLine(uint32_t address, AddressRange rom, std::string_view name) {
    constexpr uint32_t kInternalRamBytes = 0x800;
    if (rom.contains(address)) return fmt::format("P:{:04X}:{}\n", address - rom.first, name);
    return fmt::format("{}:{:04X}:{}\n", address < kInternalRamBytes ? 'R' : 'G', address, name);
}

std::vector<OutputFile> nesLabels(const Assembled& assembled, AddressRange rom) {
    constexpr uint32_t kBankBytes = 0x4000;

    // Both debuggers take one name for an address. FCEUX allows dots in it, and Mesen does not.
    std::vector<Place> places = namedPlaces(assembled);
    places.erase(std::ranges::unique(places, {}, &Place::address).begin(), places.end());
    std::vector<std::string> names;
    names.reserve(places.size());
    for (const Place& place : places) names.push_back(place.name);
    const std::vector<std::string> fceuxNames = debuggerNames(names, ".");
    const std::vector<std::string> mesenNames = debuggerNames(names, "");

    std::string mesen;
    std::string fceuxRam;
    std::vector<std::string> fceuxBanks(1);
    for (size_t at = 0; at < places.size(); ++at) {
        const uint32_t address = places[at].address;
        mesen += mesenLine(address, rom, mesenNames[at]);

        const std::string line = fmt::format("${:04X}#{}#\n", address, fceuxNames[at]);
        if (rom.contains(address)) {
            const size_t bank = (address - rom.first) / kBankBytes;
            if (fceuxBanks.size() <= bank) fceuxBanks.resize(bank + 1);
            fceuxBanks[bank] += line;
        } else {
            fceuxRam += line;
        }
    }

    std::vector<OutputFile> files{{".mlb", std::move(mesen)}, {".nes.ram.nl", std::move(fceuxRam)}};
    for (size_t bank = 0; bank < fceuxBanks.size(); ++bank)
        files.push_back({fmt::format(".nes.{}.nl", bank), std::move(fceuxBanks[bank])});
    return files;
}

}  // namespace

std::vector<OutputFile> labelFiles(const Assembled& assembled) {
    const Machine& machine = assembled.program.machine;
    switch (machine.labelFormat) {
        case LabelFormat::Vice: return {viceLabels(assembled)};
        case LabelFormat::Nes: return nesLabels(assembled, *machine.rom);
        case LabelFormat::None: break;
    }
    return {};
}

}  // namespace poly8::formats
