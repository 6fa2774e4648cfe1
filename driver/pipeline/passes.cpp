// Each part of the compiler lists its own passes. The optimizer may not depend on a code generator, so it is here that
// the 6502's IR passes are handed to it.
#include "driver/pipeline/passes.hpp"

#include "backends/m68k/generate.hpp"
#include "backends/mos6502/generate.hpp"
#include "backends/mos6502/prepare/prepare.hpp"

namespace poly8::driver {

const opt::CpuPasses& cpuPassesFor(const Machine& machine) {
    return machine.is6502() ? mos6502::preparePasses() : opt::noCpuPasses();
}

std::vector<PassGroup> passesFor(const Machine& machine) {
    std::vector<PassGroup> groups{{"The optimizer", opt::passNames()}};
    if (machine.is6502()) {
        groups.push_back({"The optimizer, for the 6502 alone", cpuPassesFor(machine).names()});
        groups.push_back({"The 6502 code generator", mos6502::passNames()});
    }
    if (machine.cpu == Cpu::M68000) groups.push_back({"The 68000 code generator", m68k::passNames()});
    return groups;
}

}  // namespace poly8::driver
