// Which of the library's routines run before and after a program.
#include "backends/assembler/startup_names.hpp"

#include "backends/assembler/language/summary.hpp"
#include "stdlib/names.hpp"

namespace poly8::assembler {

bool resetsAtExit(const Machine& machine, const Settings& settings) {
    return machine.is6502() && !machine.rom && settings.outputType != OutputType::Library &&
           settings.zeroPageMode != ZeroPageMode::BasicSafe && settings.zeroPageMode != ZeroPageMode::DontUse;
}

std::vector<std::string> startupNames(const Machine& machine, const Settings& settings) {
    std::vector<std::string> names;
    if (machine.cpu == Cpu::Vm || settings.outputType == OutputType::Library) return names;
    if (!machine.customLauncherCode.empty()) {
        for (Mention& mention : summarize(machine.customLauncherCode, {}, machine.cpu, Sources()).mentions)
            if (mention.name != "p8b_main.p8s_start") names.push_back(std::move(mention.name));
        return names;
    }
    names.emplace_back(library::kFirstSteps);
    if (settings.variables == Placement::HighRam || settings.slabs == Placement::HighRam)
        names.emplace_back(library::kSelectVariablesBank);
    if (!settings.noSysinit) names.emplace_back(library::kInitSystem);
    names.emplace_back(library::kInitSystemPhase2);
    names.emplace_back(resetsAtExit(machine, settings) ? library::kResetSystem : library::kCleanupAtExit);
    if (machine.rom && machine.cpu == Cpu::M68000) {
        names.insert(names.end(), {library::kInitCartridge, library::kExceptionHandler});
        for (const char level : std::string_view("1234567")) names.push_back(std::string(library::kIrqHandler) + level);
    } else if (machine.rom) {
        names.insert(names.end(), {library::kInitCartridge, library::kNmiHandler, library::kIrqHandler});
    }
    return names;
}

}  // namespace poly8::assembler
