// The board's console is a program's only way to speak to us, so two things travel at the end of its output: the exit
// status, as the byte 4 and the status; or a failed check, as kCheckMark, three longs, and the top of the stack.
#include "driver/qemu.hpp"

#include <fmt/core.h>

#include "backends/assembler/output.hpp"
#include "driver/fault_report.hpp"
#include "driver/output_files.hpp"
#include "driver/process.hpp"
#include "vm/latin9.hpp"

namespace poly8::driver {
namespace {

constexpr std::string_view kCheckMark = "\4\4check:";
// QEMU counts no steps, so a step limit becomes a time limit.
constexpr uint64_t kStepsPerSecond = 10'000'000;

bool isStatus(std::string_view held) { return held.size() == 2 && held[0] == kCheckMark[0]; }

bool mayBeEnding(std::string_view held) {
    return isStatus(held) || kCheckMark.starts_with(held) || held.starts_with(kCheckMark);
}

uint32_t longAt(std::string_view bytes, size_t at) {
    uint32_t value = 0;
    for (const char byte : bytes.substr(std::min(at, bytes.size()), 4)) value = value << 8 | static_cast<uint8_t>(byte);
    return value;
}

// There are no frame pointers, so a return address is any long on the stack that points just behind a call.
std::vector<uint32_t> callsOnStack(const assembler::Assembled& assembled, std::string_view stack) {
    const assembler::AddressMap map(assembled);
    std::vector<uint32_t> calls;
    for (size_t at = 0; at + 4 <= stack.size(); at += 2) {
        const uint32_t address = longAt(stack, at);
        const assembler::Line* line = map.find(address - 1);
        if (line != nullptr && line->kind == assembler::LineKind::Instruction &&
            line->address + line->size == address &&
            assembler::instructionSet(Cpu::M68000).effects(line->instruction).flow == assembler::Flow::Calls)
            calls.push_back(line->address);
    }
    return calls;
}

vm::Outcome stopped(vm::Ending ending, std::string message, std::vector<uint32_t> trace = {}) {
    return {ending, vm::kFaultStatus, std::move(message), std::move(trace)};
}

}  // namespace

vm::Outcome runInQemu(Compilation& compilation, const vm::RunOptions& options, vm::Console& console, bool readsInput) {
    const TemporaryFolder folder;
    const std::filesystem::path image = folder.path / "program.elf";
    if (!writeOutputs({{image, assembler::imageFile(*compilation.assembled).content}}, {}, compilation.diagnostics))
        return {};
    std::string held;
    ProcessOptions process{.sharesInput = readsInput};
    process.output = [&](std::string_view bytes) {
        held += bytes;
        size_t printed = 0;
        while (!mayBeEnding(std::string_view(held).substr(printed))) console.write(vm::latin9ToUtf8(held[printed++]));
        held.erase(0, printed);
        console.flush();
    };
    if (options.stepLimit != 0) process.timeLimit = std::chrono::seconds(1 + (options.stepLimit - 1) / kStepsPerSecond);
    const ProcessEnd end =
        runProcess({"qemu-system-m68k", "-M", "virt", "-cpu", "m68000", "-m", "16M", "-nodefaults", "-nic", "none",
                    "-display", "none", "-serial", "stdio", "-no-reboot", "-kernel", image.string()},
                   process);
    if (!end.started) {
        compilation.diagnostics.error({}, "qemu-system-m68k is not installed; Debian has it in qemu-system-misc");
        return {};
    }
    if (end.timedOut)
        return stopped(vm::Ending::StepLimit, fmt::format("still running after {} s", process.timeLimit->count()));
    if (end.status != 0) return stopped(vm::Ending::Faulted, fmt::format("QEMU stopped with status {}", end.status));
    if (isStatus(held)) return {.status = static_cast<uint8_t>(held[1])};
    if (held.starts_with(kCheckMark)) {
        const std::string_view record = std::string_view(held).substr(kCheckMark.size());
        return stopped(vm::Ending::Faulted, checkMessage(longAt(record, 0), longAt(record, 4), longAt(record, 8)),
                       callsOnStack(*compilation.assembled, record.substr(std::min<size_t>(12, record.size()))));
    }
    for (const char byte : held) console.write(vm::latin9ToUtf8(byte));
    return {};
}

}  // namespace poly8::driver
