// Which of the library's routines run before and after a program.
#include "backends/assembler/startup_names.hpp"

#include "backends/assembler/language/summary.hpp"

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
    names.emplace_back("p8_sys_startup.first_steps");
    if (settings.variables == Placement::HighRam || settings.slabs == Placement::HighRam)
        names.emplace_back("p8_sys_startup.select_variables_bank");
    if (!settings.noSysinit) names.emplace_back("p8_sys_startup.init_system");
    names.emplace_back("p8_sys_startup.init_system_phase2");
    names.emplace_back(resetsAtExit(machine, settings) ? "sys.reset_system" : "p8_sys_startup.cleanup_at_exit");
    if (machine.rom && machine.cpu == Cpu::M68000) {
        for (const char* name : {"init_cartridge", "exception", "irq1", "irq2", "irq3", "irq4", "irq5", "irq6", "irq7"})
            names.push_back(std::string("p8_sys_startup.") + name);
    } else if (machine.rom) {
        for (const char* name : {"init_cartridge", "nmi", "irq"})
            names.push_back(std::string("p8_sys_startup.") + name);
    }
    return names;
}

}  // namespace poly8::assembler
