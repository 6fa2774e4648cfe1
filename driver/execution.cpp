#include "driver/execution.hpp"

#include <fmt/core.h>

#include "backends/assembler/output.hpp"
#include "driver/output_files.hpp"
#include "driver/process.hpp"
#include "driver/test_selector.hpp"
#include "vm/latin9.hpp"
#include "vm/simulator.hpp"

namespace poly8::driver {
namespace {

// QEMU's board has no exit status, so a program that ends with one prints this byte and then the status.
constexpr char kStatusMark = 4;
// QEMU counts no steps, so a step limit becomes a time limit.
constexpr uint64_t kQemuStepsPerSecond = 10'000'000;

// The simulator's trace has addresses. They become locations, as the VM has them.
std::string describeFault(const Compilation& compilation, vm::Outcome outcome) {
    const assembler::AddressMap map(*compilation.assembled);
    vm::Program tables;
    for (const uint32_t address : std::exchange(outcome.trace, {})) {
        const assembler::Line* line = map.find(address);
        if (line == nullptr || !line->span.valid() || line->chunk->owner == assembler::SymbolId::None) continue;
        const Position at = compilation.sources.position(line->span);
        const auto name = static_cast<uint32_t>(tables.names.size());
        tables.names.push_back(compilation.sources.file(line->span.file).name);
        tables.names.push_back(compilation.assembled->qualifiedName(line->chunk->owner));
        outcome.trace.push_back(tables.locations.size());
        tables.locations.push_back({name, at.line, at.column, name + 1});
    }
    return vm::describeFault(tables, outcome);
}

Execution simulate(const Compilation& compilation, const vm::RunOptions& run, vm::Console& console) {
    const assembler::Assembled& assembled = *compilation.assembled;
    const Machine& machine = compilation.machine;
    vm::Cpu6502 cpu(machine.cpu, machine.hasDecimalMode);
    for (const assembler::PlacedSegment& segment : assembled.segments)
        for (size_t offset = 0; offset < segment.bytes.size(); ++offset)
            cpu.memory[(segment.storedAt + offset) & 0xffff] = segment.bytes[offset];
    vm::SimulatorOptions options{.entry = static_cast<uint16_t>(assembled.entry()),
                                 .hasKernal = machine.hasKernal,
                                 .petscii = machine.encoding == "petscii",
                                 .consolePort = machine.consolePort,
                                 .cycleLimit = run.stepLimit,
                                 .profile = run.profile};
    for (const char* name : {"sys.exit", "sys.exit2", "sys.exit3"})
        if (const auto address = assembled.addressOf(name)) options.exitAddresses.push_back(*address);
    // Without a KERNAL there is nothing to return to.
    if (const auto address = assembled.addressOf("p8_sys_startup.cleanup_at_exit");
        address && (!machine.hasKernal || machine.rom))
        options.finalAddresses.push_back(*address);
    Execution execution{vm::simulate(cpu, options, console)};
    if (!execution.outcome.message.empty()) execution.fault = describeFault(compilation, execution.outcome);
    return execution;
}

Execution runInQemu(Compilation& compilation, const vm::RunOptions& run, vm::Console& console, bool isTest) {
    const TemporaryFolder folder;
    const std::filesystem::path image = folder.path / "program.elf";
    Execution execution;
    if (!writeOutputs({{image, assembler::imageFile(*compilation.assembled).content}}, {}, compilation.diagnostics))
        return execution;
    std::string held;  // what may be the status, if nothing follows
    const auto release = [&] {
        console.write(vm::latin9ToUtf8(held[0]));
        held.erase(0, 1);
    };
    ProcessOptions options{.sharesInput = !isTest};
    options.output = [&](std::string_view bytes) {
        held += bytes;
        while (!held.empty() && (held[0] != kStatusMark || held.size() > 2)) release();
        console.flush();
    };
    if (run.stepLimit != 0) options.timeLimit = std::chrono::seconds(1 + (run.stepLimit - 1) / kQemuStepsPerSecond);
    const ProcessEnd end =
        runProcess({"qemu-system-m68k", "-M", "virt", "-cpu", "m68000", "-m", "16M", "-nodefaults", "-nic", "none",
                    "-display", "none", "-serial", "stdio", "-no-reboot", "-kernel", image.string()},
                   options);
    if (held.size() == 2) execution.outcome.status = static_cast<uint8_t>(held[1]);
    if (held.size() == 1) release();
    if (!end.started) {
        compilation.diagnostics.error({}, "qemu-system-m68k is not installed; Debian has it in qemu-system-misc");
    } else if (end.status != 0) {
        execution.outcome.ending = end.timedOut ? vm::Ending::StepLimit : vm::Ending::Faulted;
        execution.outcome.status = vm::kFaultStatus;
        execution.outcome.message = end.timedOut ? fmt::format("still running after {} s", options.timeLimit->count())
                                                 : fmt::format("QEMU stopped with status {}", end.status);
        execution.fault = vm::describeFault({}, execution.outcome);
    }
    return execution;
}

}  // namespace

bool canExecute(Compilation& compilation, bool counting) {
    const Machine& machine = compilation.machine;
    if (machine.cpu != Cpu::M68000) return true;
    if (machine.outputType != OutputType::Elf)
        compilation.diagnostics.error(
            {}, fmt::format("poly8 cannot simulate the target {}; use 'poly8 run --emu', or the target qemu68k",
                            machine.name));
    else if (counting)
        compilation.diagnostics.error(
            {}, "QEMU counts no cycles; profiles, coverage and --cycles need a 6502 or virtual target");
    return !compilation.diagnostics.hasErrors();
}

Execution execute(const vm::Program& program, const vm::RunOptions& options, vm::Console& console) {
    Execution execution{vm::run(program, options, console)};
    if (!execution.outcome.message.empty()) execution.fault = vm::describeFault(program, execution.outcome);
    return execution;
}

Execution execute(Compilation& compilation, vm::RunOptions options, vm::Console& console, std::optional<size_t> test) {
    if (compilation.bytecode) {
        if (test) options.entry = compilation.bytecode->testEntries[*test];
        return execute(*compilation.bytecode, options, console);
    }
    if (test) selectTest(*compilation.assembled, *test);
    return compilation.machine.is6502() ? simulate(compilation, options, console)
                                        : runInQemu(compilation, options, console, test.has_value());
}

const char* costUnit(const Machine& machine) { return machine.cpu == Cpu::Vm ? "steps" : "cycles"; }

}  // namespace poly8::driver
