#include "driver/pipeline/execution.hpp"

#include <fmt/core.h>

#include "backends/formats/image.hpp"
#include "driver/pipeline/fault_report.hpp"
#include "driver/pipeline/test_selector.hpp"
#include "simulator/simulator.hpp"
#include "simulator/virt_board.hpp"

namespace poly8::driver {
namespace {

// The bytes of a cartridge or an EPROM as its image has them, with what is unused. Empty if the program is loaded.
std::string romOf(const assembler::Assembled& assembled) {
    const Machine& machine = assembled.program.machine;
    const OutputType type = assembled.program.settings.outputType;
    if (!machine.rom || type == OutputType::Xex) return {};

    std::string rom;
    for (const formats::ImagePiece& piece : formats::planImage(assembled).pieces) {
        if (piece.segment != nullptr) rom += piece.segment->bytes;
        if (piece.isFiller) rom += piece.bytes;
    }

    // A NES sees a small ROM twice.
    if (type == OutputType::Nes && rom.size() < machine.rom->size()) rom += rom;
    return rom;
}

simulator::MemoryMap memoryMap(const assembler::Assembled& assembled) {
    simulator::MemoryMap map{.machine = assembled.program.machine, .rom = assembled.program.machine.rom};
    if (const size_t size = romOf(assembled).size(); size != 0) map.rom->last = map.rom->first + size - 1;
    for (const assembler::PlacedSegment& segment : assembled.segments) {
        if (segment.size == 0) continue;
        if (segment.stored) map.stored.push_back({segment.storedAt, segment.storedAt + segment.size - 1});
        if (!segment.stored || segment.storedAt != segment.start)
            map.reserved.push_back({segment.start, segment.start + segment.size - 1});
    }
    return map;
}

Outcome simulate(const Compilation& compilation, const RunOptions& run, Console& console) {
    const assembler::Assembled& assembled = *compilation.assembled;
    const Machine& machine = compilation.machine;
    simulator::Cpu6502 cpu(machine.cpu, machine.hasDecimalMode);
    const std::string rom = romOf(assembled);
    for (size_t offset = 0; offset < rom.size(); ++offset)
        cpu.memory[(machine.rom->first + offset) & 0xffff] = rom[offset];
    for (const assembler::PlacedSegment& segment : assembled.segments)
        for (size_t offset = 0; offset < segment.bytes.size(); ++offset)
            cpu.memory[(segment.storedAt + offset) & 0xffff] = segment.bytes[offset];
    simulator::SimulatorOptions options = simulatorOptions(compilation);
    options.cycleLimit = run.stepLimit;
    options.profile = run.profile;
    options.interrupts = run.interrupts;
    Outcome outcome = simulator::simulate(cpu, options, console);
    if (!outcome.trace.empty() && outcome.trace[0] == assembled.addressOf("prog8_check.stop")) {
        const auto read = [&](const char* name) -> uint32_t {
            const uint32_t address = assembled.addressOf(name).value();
            return cpu.word(address) | uint32_t{cpu.word(address + 2)} << 16;
        };
        outcome.message = checkMessage(read("prog8_check.kind"), read("prog8_check.left"), read("prog8_check.right"));
    }
    return outcome;
}

Outcome simulate68000(const Compilation& compilation, const RunOptions& run, Console& console) {
    const assembler::Assembled& assembled = *compilation.assembled;
    simulator::VirtBoard board(console);
    for (const assembler::PlacedSegment& segment : assembled.segments) {
        for (uint32_t offset = 0; offset < segment.bytes.size(); ++offset)
            board.cpu.store((segment.storedAt + offset) % simulator::Cpu68000::kMemoryBytes, m68k::Size::Byte,
                            static_cast<uint8_t>(segment.bytes[offset]));
        for (const assembler::Line& line : segment.lines)
            if (segment.stored && line.kind == assembler::LineKind::Instruction &&
                segment.bytes.compare(line.offset, line.size, "\0\0\0\0", 4) == 0)
                board.cpu.zeroInstructions.insert(line.address);
    }
    board.cpu.pc = assembled.entry();
    board.cpu.keepTo(compilation.machine);
    board.overflow = {compilation.stackUsage.overflowRoutine, compilation.stackUsage.halts};
    Outcome outcome = board.run(run);
    if (run.profile)
        outcome.counts.resize(
            std::max<size_t>(outcome.counts.size(), assembled.addressOf("prog8_program_end").value_or(0)));
    if (!outcome.trace.empty() && outcome.trace[0] == assembled.addressOf("prog8_check.stop"))
        outcome.message = checkMessage(board.cpu.registers[0], board.cpu.registers[1], board.cpu.registers[2]);
    return outcome;
}

}  // namespace

simulator::SimulatorOptions simulatorOptions(const Compilation& compilation) {
    const assembler::Assembled& assembled = *compilation.assembled;
    const Machine& machine = compilation.machine;
    simulator::SimulatorOptions options{.entry = static_cast<uint16_t>(assembled.entry()),
                                        .memory = memoryMap(assembled),
                                        .hasKernal = machine.hasKernal,
                                        .isNes = machine.board == Board::Nes,
                                        .petscii = machine.encoding == "petscii",
                                        .consolePort = machine.consolePort};
    if (const auto lowByte = assembled.addressOf("cbm.TIME_LO"))
        options.jiffyClock = *lowByte - 2;
    else if (contains(machine.zeroPage.full, *options.jiffyClock))
        options.jiffyClock.reset();
    for (const char* name : {"sys.exit", "sys.exit2", "sys.exit3"})
        if (const auto address = assembled.addressOf(name)) options.exitAddresses.push_back(*address);
    options.overflow = {compilation.stackUsage.overflowRoutine, compilation.stackUsage.halts};
    options.kernalIrqVector = assembled.addressOf("cbm.CINV");
    options.kernalNmiVector = assembled.addressOf("cbm.NMINV");
    if (machine.hasKernal) options.resetRoutine = assembled.addressOf("sys.reset_system");
    // Without a KERNAL there is nothing to return to.
    if (const auto address = assembled.addressOf("p8_sys_startup.cleanup_at_exit");
        address && (!machine.hasKernal || machine.rom))
        options.finalAddresses.push_back(*address);
    options.romStart = machine.kernalStart;
    return options;
}

bool canExecute(Compilation& compilation) {
    const Machine& machine = compilation.machine;
    if (machine.board != Board::None) return true;
    compilation.diagnostics.error(
        {},
        fmt::format("poly8 cannot simulate the target {}; use 'poly8 run --emu', or the target qemu68k", machine.name));
    return false;
}

Execution execute(Compilation& compilation, RunOptions options, Console& console, std::optional<size_t> test) {
    if (test && compilation.bytecode) options.entry = compilation.bytecode->testEntries[*test];
    if (test && compilation.assembled) selectTest(*compilation.assembled, *test);
    Execution execution{compilation.bytecode           ? vm::run(*compilation.bytecode, options, console)
                        : compilation.machine.is6502() ? simulate(compilation, options, console)
                                                       : simulate68000(compilation, options, console)};
    if (!execution.outcome.message.empty()) execution.fault = describeFault(compilation, execution.outcome);
    return execution;
}

const char* costUnit(const Machine& machine) { return machine.cpu == Cpu::Vm ? "steps" : "cycles"; }

}  // namespace poly8::driver
