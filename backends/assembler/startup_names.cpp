// Lists what the start-up code of backends/link calls under the same conditions, so the two must change together.
#include "backends/assembler/startup_names.hpp"

#include "backends/assembler/language/summary.hpp"
#include "stdlib/names.hpp"

namespace poly8::assembler {
namespace {

constexpr std::string_view kMainStart = "p8b_main.p8s_start";

// A machine's description may bring its own start-up code, as assembly. That calls whatever its text names, besides
// main.start, which is kept in any case.
std::vector<std::string> namesInCustomLauncher(const Machine& machine) {
    std::vector<std::string> names;
    for (Mention& mention : summarize(machine.customLauncherCode, {}, machine.cpu, Sources()).mentions)
        if (mention.name != kMainStart) names.push_back(std::move(mention.name));
    return names;
}

// No operating system runs before a ROM, so it sets up the hardware and fills the CPU's vectors itself.
void addRomNames(Cpu cpu, std::vector<std::string>& names) {
    names.emplace_back(library::kInitCartridge);
    if (cpu == Cpu::M68000) {
        names.emplace_back(library::kExceptionHandler);

        // The 68000 has a vector for each of its seven interrupt levels.
        for (char level = '1'; level <= '7'; ++level) names.push_back(std::string(library::kIrqHandler) + level);
    } else {
        names.emplace_back(library::kNmiHandler);
        names.emplace_back(library::kIrqHandler);
    }
}

}  // namespace

// A 6502 program that has used the operating system's part of zero page cannot return to it, and resets the machine
// instead. A ROM has no system to return to, and a library leaves the exit to the program that loaded it.
bool resetsAtExit(const Machine& machine, const Settings& settings) {
    const bool returnsToSystem = !machine.rom && settings.outputType != OutputType::Library;
    const bool takesSystemsZeroPage =
        settings.zeroPageMode != ZeroPageMode::BasicSafe && settings.zeroPageMode != ZeroPageMode::DontUse;
    return machine.is6502() && returnsToSystem && takesSystemsZeroPage;
}

bool mayStartUnderBasic(const Machine& machine, const Settings& settings, std::optional<uint32_t> addressOfMain) {
    // More than the longest start-up code, which gives every byte of zero page a value of its own.
    constexpr uint32_t kStartupBytes = 2048;
    if (!machine.basicRom || machine.bankSwitchers.empty()) return false;
    return addressOfMain || machine.basicRom->overlaps({settings.loadAddress, settings.loadAddress + kStartupBytes});
}

std::vector<std::string> startupNames(const Machine& machine, const Settings& settings) {
    // The VM needs no setting up, and a library is loaded by a program that has done it already.
    if (machine.cpu == Cpu::Vm || settings.outputType == OutputType::Library) return {};
    if (!machine.customLauncherCode.empty()) return namesInCustomLauncher(machine);

    std::vector<std::string> names;
    names.emplace_back(library::kFirstSteps);

    // High RAM is banked, so its bank must be selected before a variable or a slab, a block from memory(), is used
    // there.
    if (settings.variables == Placement::HighRam || settings.slabs == Placement::HighRam)
        names.emplace_back(library::kSelectVariablesBank);
    if (!settings.noSysinit) names.emplace_back(library::kInitSystem);
    names.emplace_back(library::kInitSystemPhase2);
    names.emplace_back(resetsAtExit(machine, settings) ? library::kResetSystem : library::kCleanupAtExit);

    if (machine.rom) addRomNames(machine.cpu, names);
    return names;
}

}  // namespace poly8::assembler
