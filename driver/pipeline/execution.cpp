// The simulators know a CPU and a board, but nothing of the compiler. This file plays the part of the machine's loader:
// it copies the assembled segments into memory. It also tells the simulator, from the program's symbols, the addresses
// at which the library exits or reports a failed check.
#include "driver/pipeline/execution.hpp"

#include <fmt/core.h>

#include "backends/formats/image.hpp"
#include "driver/pipeline/fault_report.hpp"
#include "driver/pipeline/test_selector.hpp"
#include "simulator/virt_board.hpp"
#include "stdlib/names.hpp"

namespace poly8::driver {
namespace {

using assembler::Assembled;
using assembler::PlacedSegment;

// What the CPU sees of a cartridge or an EPROM: the image without its headers, but with its filler, so that a stray
// read gives $ff as on the real machine. Empty if the program is loaded into RAM.
std::string romContents(const Assembled& assembled) {
    const Machine& machine = assembled.program.machine;
    const OutputType type = assembled.program.settings.outputType;
    if (!machine.rom || type == OutputType::Xex) return {};

    std::string rom;
    for (const formats::ImagePiece& piece : formats::planImage(assembled).pieces) {
        if (piece.segment != nullptr) rom += piece.segment->bytes;
        if (piece.isFiller) rom += piece.bytes;
    }

    // An NROM cartridge with one bank shows it twice.
    if (type == OutputType::Nes && rom.size() < machine.rom->size()) rom += rom;
    return rom;
}

// The assembler's symbol for one of the IR has its name and its position.
std::vector<ConstantData> constantData(const Compilation& compilation) {
    std::map<std::tuple<std::string_view, FileId, uint32_t>, const ir::Symbol*> wanted;
    for (const ir::Symbol& each : compilation.lowered.module.symbols)
        if (each.is(ir::DeclaredConst) && !each.removed)
            wanted[{each.assemblyName, each.span.file, each.span.begin}] = &each;

    std::vector<ConstantData> found;
    const Assembled& assembled = *compilation.assembled;
    for (size_t at = 0; at < assembled.values.size() && !wanted.empty(); ++at) {
        const assembler::Symbol& symbol = assembled.program.symbols[at];
        const auto declared = wanted.find({symbol.name, symbol.span.file, symbol.span.begin});
        if (const std::optional<int64_t> address = assembled.values[at]; address && declared != wanted.end())
            found.push_back({declared->second->name, static_cast<uint32_t>(*address), symbol.size});
    }
    std::ranges::sort(found, {}, &ConstantData::address);
    return found;
}

// What the library has left of a failed check.
std::string failureMessage(uint32_t kind, uint32_t left, uint32_t right, const std::vector<ConstantData>& constants) {
    const bool isConstStore = kind == ir::index(ir::TrapKind::ConstStore);
    return isConstStore ? describeStoreTo(constantAt(constants, left)) : checkMessage(kind, left, right);
}

simulator::MemoryMap memoryMap(const Assembled& assembled) {
    // An image may be smaller than the machine's range for ROM, and then RAM shows in the rest.
    simulator::MemoryMap map{.machine = assembled.program.machine, .rom = assembled.program.machine.rom};
    if (const size_t size = romContents(assembled).size(); size != 0) map.rom->last = map.rom->first + size - 1;

    // Data that start-up code copies from ROM to RAM is in both lists.
    for (const PlacedSegment& segment : assembled.segments) {
        if (segment.size == 0) continue;
        if (segment.stored) map.stored.push_back({segment.storedAt, segment.storedAt + segment.size - 1});
        if (!segment.stored || segment.storedAt != segment.start)
            map.reserved.push_back({segment.start, segment.start + segment.size - 1});
    }
    return map;
}

// The library reports a failed check by going to one illegal instruction, which stops the simulator.
bool stoppedAtFailedCheck(const Outcome& outcome, const Assembled& assembled) {
    return !outcome.trace.empty() && outcome.trace[0] == assembled.addressOf(library::kCheckStop);
}

void load(simulator::Cpu6502& cpu, const Assembled& assembled) {
    const auto copy = [&](std::string_view bytes, uint32_t address) {
        for (size_t offset = 0; offset < bytes.size(); ++offset)
            cpu.memory[(address + offset) & UINT16_MAX] = bytes[offset];
    };
    if (const auto& rom = assembled.program.machine.rom) copy(romContents(assembled), rom->first);
    for (const PlacedSegment& segment : assembled.segments) copy(segment.bytes, segment.storedAt);
}

Outcome simulate6502(const Compilation& compilation, const RunOptions& run, Console& console) {
    const Assembled& assembled = *compilation.assembled;
    simulator::Cpu6502 cpu(compilation.machine.cpu, compilation.machine.hasDecimalMode);
    load(cpu, assembled);

    simulator::SimulatorOptions options = simulatorOptions(compilation);
    options.cycleLimit = run.stepLimit;
    options.profile = run.profile;
    options.interrupts = run.interrupts;
    Outcome outcome = simulator::simulate(cpu, options, console);

    // On this CPU the library leaves the details of the failure in three variables of type long.
    if (stoppedAtFailedCheck(outcome, assembled)) {
        const auto read = [&](const char* name) -> uint32_t {
            const uint32_t address = assembled.addressOf(name).value();
            return cpu.word(address) | uint32_t{cpu.word(address + 2)} << 16;
        };
        outcome.message = failureMessage(read(library::kCheckKind), read(library::kCheckLeft),
                                         read(library::kCheckRight), options.memory.constants);
    }
    return outcome;
}

void load(simulator::Cpu68000& cpu, const Assembled& assembled) {
    constexpr std::string_view kFourZeros("\0\0\0\0", 4);
    for (const PlacedSegment& segment : assembled.segments) {
        if (!segment.stored) continue;
        for (uint32_t offset = 0; offset < segment.bytes.size(); ++offset)
            cpu.store((segment.storedAt + offset) % simulator::Cpu68000::kMemoryBytes, m68k::Size::Byte,
                      static_cast<uint8_t>(segment.bytes[offset]));

        // The simulator takes a jump to four zeros for a jump into empty memory. They are also `ori.b #0,d0`, so it
        // is told where the program really has that instruction.
        for (const assembler::Line& line : segment.lines)
            if (line.kind == assembler::LineKind::Instruction && formats::bytesOf(line, segment) == kFourZeros)
                cpu.zeroInstructions.insert(line.address);
    }
    cpu.pc = assembled.entry();
}

Outcome simulate68000(const Compilation& compilation, const RunOptions& run, Console& console) {
    const Assembled& assembled = *compilation.assembled;
    simulator::VirtBoard board(console);
    load(board.cpu, assembled);
    board.cpu.keepTo(compilation.machine);
    board.cpu.constants = constantData(compilation);
    board.overflow = {compilation.stackUsage.overflowRoutine, compilation.stackUsage.halts};
    Outcome outcome = board.run(run);

    // The counts end with the highest address that ran, but a profile's readers look up every instruction.
    if (run.profile) {
        const size_t programEnd = assembled.addressOf(library::kProgramEndLabel).value_or(0);
        outcome.counts.resize(std::max(outcome.counts.size(), programEnd));
    }

    // On this CPU the library passes the details of the failure in D0 to D2.
    if (stoppedAtFailedCheck(outcome, assembled))
        outcome.message =
            failureMessage(board.cpu.registers[0], board.cpu.registers[1], board.cpu.registers[2], board.cpu.constants);
    return outcome;
}

}  // namespace

simulator::SimulatorOptions simulatorOptions(const Compilation& compilation) {
    const Assembled& assembled = *compilation.assembled;
    const Machine& machine = compilation.machine;
    simulator::SimulatorOptions options{.entry = static_cast<uint16_t>(assembled.entry()),
                                        .memory = memoryMap(assembled),
                                        .hasKernal = machine.hasKernal,
                                        .isNes = machine.board == Board::Nes,
                                        .petscii = machine.encoding == "petscii",
                                        .consolePort = machine.consolePort};
    options.memory.constants = constantData(compilation);
    options.romStart = machine.kernalStart;
    options.overflow = {compilation.stackUsage.overflowRoutine, compilation.stackUsage.halts};

    // The KERNAL's variables lie elsewhere on each machine, and the library's declarations say where. The clock has
    // three bytes, with the lowest last. If the program does not name it, the simulator keeps it where a C64 does,
    // unless the program's own variables may lie there.
    options.kernalIrqVector = assembled.addressOf(library::kKernalIrqVector);
    options.kernalNmiVector = assembled.addressOf(library::kKernalNmiVector);
    if (const auto lowByte = assembled.addressOf(library::kJiffyClockLowByte))
        options.jiffyClock = *lowByte - 2;
    else if (contains(machine.zeroPage.full, *options.jiffyClock))
        options.jiffyClock.reset();

    // A program ends by returning to the KERNAL or by resetting the machine. A ROM, or a machine with no KERNAL, has
    // nothing to return to, and its exit code would wait in a loop for ever.
    for (const char* name : library::kExitSubs)
        if (const auto address = assembled.addressOf(name)) options.exitAddresses.push_back(*address);
    if (machine.hasKernal) options.resetRoutine = assembled.addressOf(library::kResetSystem);
    const std::optional<uint32_t> exitCode = assembled.addressOf(library::kCleanupAtExit);
    if (exitCode && (!machine.hasKernal || machine.rom)) options.finalAddresses.push_back(*exitCode);
    return options;
}

bool canExecute(Compilation& compilation) {
    const Machine& machine = compilation.machine;
    if (machine.board != Board::None) return true;
    compilation.diagnostics.error(
        {}, fmt::format("poly8 cannot simulate the target {}; use 'poly8 run --emu'{}", machine.name,
                        machine.cpu == Cpu::M68000 ? ", or the target qemu68k" : ""));
    return false;
}

Execution execute(Compilation& compilation, RunOptions options, Console& console, std::optional<size_t> test) {
    Execution execution;
    if (compilation.bytecode) {
        if (test) options.entry = compilation.bytecode->testEntries[*test];
        execution.outcome = vm::run(*compilation.bytecode, options, console);
    } else {
        if (test) selectTest(*compilation.assembled, *test);
        const auto simulate = compilation.machine.is6502() ? simulate6502 : simulate68000;
        execution.outcome = simulate(compilation, options, console);
    }

    if (!execution.outcome.message.empty()) execution.fault = describeFault(compilation, execution.outcome);
    return execution;
}

const char* costUnit(const Machine& machine) { return machine.cpu == Cpu::Vm ? "steps" : "cycles"; }

}  // namespace poly8::driver
