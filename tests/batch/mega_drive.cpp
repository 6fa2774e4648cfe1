#include "tests/batch/mega_drive.hpp"

#include <fmt/core.h>

#include <string>

#include "simulator/cpu68000.hpp"

namespace poly8::batch {
namespace {

using m68k::Size;

constexpr uint32_t kVdpControl = 0xc00004;
constexpr uint32_t kDebugPort = 0xa10001;
constexpr uint32_t kStopOpcode = 0x4e72;

// With 24 address lines, nothing lies above the memory.
class NoDevices final : public simulator::Cpu68000::Devices {
    uint32_t read(uint32_t /*address*/) override { return 0; }
    void write(uint32_t /*address*/, uint32_t /*value*/) override {}
};

void loadAndReset(simulator::Cpu68000& cpu, const assembler::Assembled& assembled) {
    cpu.addressMask = simulator::Cpu68000::kMemoryBytes - 1;
    for (const assembler::PlacedSegment& segment : assembled.segments)
        for (uint32_t offset = 0; segment.stored && offset < segment.bytes.size(); ++offset)
            cpu.store(segment.storedAt + offset, Size::Byte, static_cast<uint8_t>(segment.bytes[offset]));
    cpu.registers[m68k::kStackPointer] = cpu.load(0, Size::Long);
    cpu.pc = cpu.load(4, Size::Long);
}

// Clearing the ports shows the next character, and makes the VDP's status say that it is idle.
void servePorts(simulator::Cpu68000& cpu, Console& console) {
    if (const auto character = static_cast<char>(cpu.load(kDebugPort, Size::Byte)); character != 0)
        console.write(std::string{character == '\r' ? '\n' : character});
    cpu.store(kDebugPort, Size::Byte, 0);
    cpu.store(kVdpControl, Size::Long, 0);
}

}  // namespace

driver::Execution runOnMegaDrive(const assembler::Assembled& assembled, const RunOptions& options, Console& console) {
    NoDevices devices;
    simulator::Cpu68000 cpu(devices);
    simulator::InterruptSource interrupts(options.interrupts);
    driver::Execution execution;
    try {
        loadAndReset(cpu, assembled);
        while (cpu.load(cpu.pc, Size::Word) != kStopOpcode) {
            if (options.stepLimit != 0 && cpu.cycles > options.stepLimit)
                throw simulator::Cpu68000::Fault{fmt::format("still running after {} cycles", options.stepLimit)};
            if (options.interrupts.isActive()) cpu.takeInterrupts(interrupts);
            cpu.step();
            servePorts(cpu, console);
        }
        execution.outcome.status = static_cast<uint8_t>(cpu.registers[0]);
    } catch (const simulator::Cpu68000::Fault& fault) {
        execution.outcome.status = kFaultStatus;
        execution.fault = fmt::format("error: {}, at ${:x}\n", fault.message, cpu.pc);
    }

    execution.outcome.steps = cpu.cycles;
    execution.outcome.interrupts = interrupts.taken();
    return execution;
}

}  // namespace poly8::batch
