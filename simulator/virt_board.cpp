#include "simulator/virt_board.hpp"

#include <fmt/core.h>

#include "support/host/latin9.hpp"

namespace poly8::simulator {
namespace {

using m68k::Size;

constexpr uint32_t kTimeLow = 0xff006000;
constexpr uint32_t kTimeHigh = 0xff006004;
constexpr uint32_t kPutCharacter = 0xff008000;
constexpr uint32_t kBytesReady = 0xff008004;
constexpr uint32_t kConsoleCommand = 0xff008008;
constexpr uint32_t kBuffer = 0xff008010;
constexpr uint32_t kBufferLength = 0xff008014;
constexpr uint32_t kExitStatus = 0xff009000;  // QEMU ignores what is written here
constexpr uint32_t kPowerCommand = 0xff009004;
constexpr uint32_t kWriteBuffer = 2;
constexpr uint32_t kReadBuffer = 3;
constexpr uint64_t kNanosecondsPerCycle = 125;  // 8 MHz
constexpr uint32_t kMostStackBytes = 1 << 20;

struct Call {
    uint32_t address;
    uint32_t stackPointer;  // before it
};

bool isCall(m68k::Mnemonic mnemonic) { return mnemonic == m68k::Mnemonic::Bsr || mnemonic == m68k::Mnemonic::Jsr; }

bool isAtCode(Cpu68000& cpu) {
    if (cpu.pc % 2 != 0 || cpu.pc >= Cpu68000::kMemoryBytes - 4) return false;
    return cpu.load(cpu.pc, Size::Long) != 0 || cpu.zeroInstructions.contains(cpu.pc);
}

// What the instruction just done did wrong, if anything. A switch to another stack leaps, and so is no overflow.
std::string faultAfter(Cpu68000& cpu, m68k::Mnemonic done, uint32_t stackBefore, uint32_t stackTop) {
    constexpr uint32_t kLargestPush = 64;
    const uint32_t stack = cpu.registers[m68k::kStackPointer];
    const uint32_t bottom = stackTop - kMostStackBytes;
    if (stack < bottom && stackBefore >= bottom && stackBefore - stack <= kLargestPush)
        return isCall(done) ? "stack overflow: calls are nested too deeply" : "stack overflow: too much was pushed";
    if (stack > stackTop && stackBefore <= stackTop && stack - stackBefore <= kLargestPush)
        return "stack underflow: more was popped than pushed";
    const bool jumped = isCall(done) || done == m68k::Mnemonic::Jmp || done == m68k::Mnemonic::Rts;
    if (jumped && !isAtCode(cpu)) return fmt::format("jump to ${:04x}, which is no code", cpu.pc);
    return {};
}

}  // namespace

Outcome VirtBoard::run(const RunOptions& options) {
    std::vector<Call> calls;
    const auto stop = [&](Ending ending, std::string message) {
        outcome.ending = ending;
        outcome.status = kFaultStatus;
        outcome.message = std::move(message);
        outcome.trace = {cpu.pc};
        for (auto call = calls.rbegin(); call != calls.rend(); ++call) outcome.trace.push_back(call->address);
    };
    const uint32_t& stackPointer = cpu.registers[m68k::kStackPointer];
    uint32_t stackTop = 0;
    InterruptSource interrupts(options.interrupts);
    try {
        while (!halted && (options.stepLimit == 0 || cpu.cycles <= options.stepLimit)) {
            if (options.interrupts.isActive()) cpu.takeInterrupts(interrupts);
            const Call here{cpu.pc, stackPointer};
            const uint64_t before = cpu.cycles;
            const m68k::Mnemonic done = cpu.step().mnemonic;
            while (!calls.empty() && calls.back().stackPointer <= stackPointer) calls.pop_back();
            if (stackTop == 0) stackTop = stackPointer;
            std::string fault = faultAfter(cpu, done, here.stackPointer, stackTop);
            if (overflow.isReached(here.address, cpu.pc)) fault = kGuardMessage;
            if (!fault.empty()) {
                cpu.pc = here.address;
                throw Cpu68000::Fault{std::move(fault)};
            }
            if (isCall(done)) calls.push_back(here);
            if (!options.profile) continue;
            if (here.address >= outcome.counts.size()) outcome.counts.resize(here.address + 1);
            outcome.counts[here.address] += cpu.cycles - before;
        }
        if (!halted) stop(Ending::StepLimit, fmt::format("still running after {} cycles", options.stepLimit));
    } catch (Cpu68000::Fault& fault) {
        stop(Ending::Faulted, std::move(fault.message));
    }
    outcome.steps = cpu.cycles;
    outcome.interrupts = interrupts.taken();
    console.flush();
    return std::move(outcome);
}

uint32_t VirtBoard::read(uint32_t address) {
    if (address == kTimeLow || address == kTimeHigh)
        return static_cast<uint32_t>(cpu.cycles * kNanosecondsPerCycle >> (address == kTimeHigh ? 32 : 0));
    if (address != kBytesReady) return 0;
    // Input comes a line at a time. After its end every line is empty, so that no reader waits for ever.
    if (input.empty()) {
        console.flush();
        std::string line;
        while (!line.ends_with('\n')) {
            const int byte = inputEnded ? -1 : console.read();
            inputEnded = byte < 0;
            line += inputEnded ? '\n' : static_cast<char>(byte);
        }
        for (const char character : utf8ToLatin9(line)) input.push_back(static_cast<uint8_t>(character));
    }
    return static_cast<uint32_t>(input.size());
}

void VirtBoard::write(uint32_t address, uint32_t value) {
    switch (address) {
        case kPutCharacter: return console.write(latin9ToUtf8(static_cast<uint8_t>(value)));
        case kConsoleCommand: return command(value);
        case kBuffer: buffer = value; return;
        case kBufferLength: bufferLength = value; return;
        case kExitStatus: outcome.status = static_cast<uint8_t>(value); return;
        case kPowerCommand: halted = value != 0; return;
        default: return;
    }
}

void VirtBoard::command(uint32_t number) {
    for (uint32_t at = 0; number == kWriteBuffer && at < bufferLength; ++at)
        write(kPutCharacter, cpu.load(buffer + at, Size::Byte));
    for (uint32_t at = 0; number == kReadBuffer && at < bufferLength && !input.empty(); ++at, input.pop_front())
        cpu.store(buffer + at, Size::Byte, input.front());
}

}  // namespace poly8::simulator
