// The board has two jobs. `run` steps the CPU, and after each instruction looks for the mistakes that a real 68000
// would not notice at once: a stack that has overflowed or underflowed, and a jump to what is no code. `read` and
// `write` model those registers of QEMU's devices that the library uses. Any other reads as 0 and ignores what is
// written.
#include "simulator/virt_board.hpp"

#include <fmt/core.h>

#include "simulator/call_stack.hpp"
#include "support/host/latin9.hpp"

namespace poly8::simulator {
namespace {

using m68k::Size;

// The Goldfish real-time clock: 64 bits of nanoseconds. Here it shows the simulated time, so that runs are repeatable.
constexpr uint32_t kTimeLow = 0xff006000;
constexpr uint32_t kTimeHigh = 0xff006004;
constexpr uint64_t kNanosecondsPerCycle = 125;  // 8 MHz

// The Goldfish console. It prints one character, or on a command moves a buffer in the CPU's memory.
constexpr uint32_t kPutCharacter = 0xff008000;
constexpr uint32_t kBytesReady = 0xff008004;
constexpr uint32_t kConsoleCommand = 0xff008008;
constexpr uint32_t kBuffer = 0xff008010;
constexpr uint32_t kBufferLength = 0xff008014;
constexpr uint32_t kWriteBuffer = 2;  // the commands
constexpr uint32_t kReadBuffer = 3;

// The power controller. Any command but 0, be it a reset or a halt, ends the run.
constexpr uint32_t kExitStatus = 0xff009000;  // QEMU ignores what is written here
constexpr uint32_t kPowerCommand = 0xff009004;

// The board sets no limit to the stack. This one makes a runaway recursion a fault before it overwrites the program.
constexpr uint32_t kMostStackBytes = 1 << 20;

// The bytes of a movem of all 16 registers. A stack pointer that moves further at once has been set to another stack,
// such as a coroutine's, which is no overflow.
constexpr uint32_t kLargestPush = 64;

bool isCall(m68k::Mnemonic mnemonic) { return mnemonic == m68k::Mnemonic::Bsr || mnemonic == m68k::Mnemonic::Jsr; }

// Zeros are taken for cleared memory, unless the program has put that instruction there.
bool isAtCode(Cpu68000& cpu) {
    if (cpu.pc % 2 != 0 || cpu.pc >= Cpu68000::kMemoryBytes - 4) return false;
    return cpu.load(cpu.pc, Size::Long) != 0 || cpu.zeroInstructions.contains(cpu.pc);
}

// What the instruction just done did wrong, or an empty text.
std::string faultAfter(Cpu68000& cpu, m68k::Mnemonic done, uint32_t stackBefore, uint32_t stackTop) {
    const uint32_t stack = cpu.registers[m68k::kStackPointer];
    const uint32_t bottom = stackTop - kMostStackBytes;
    const bool crossedBottom = stack < bottom && stackBefore >= bottom;
    if (crossedBottom && stackBefore - stack <= kLargestPush)
        return isCall(done) ? "stack overflow: calls are nested too deeply" : "stack overflow: too much was pushed";

    const bool crossedTop = stack > stackTop && stackBefore <= stackTop;
    if (crossedTop && stack - stackBefore <= kLargestPush) return "stack underflow: more was popped than pushed";

    // The next fetch would also fail, but the place to report is the jump.
    const bool jumped = isCall(done) || done == m68k::Mnemonic::Jmp || done == m68k::Mnemonic::Rts;
    if (jumped && !isAtCode(cpu)) return fmt::format("jump to ${:04x}, which is no code", cpu.pc);
    return {};
}

}  // namespace

Outcome VirtBoard::run(const RunOptions& options) {
    CallStack calls;
    InterruptSource interrupts(options.interrupts);
    const uint32_t& stackPointer = cpu.registers[m68k::kStackPointer];
    uint32_t stackTop = 0;  // the first value that the start-up code gives the stack pointer

    try {
        while (!halted && (options.stepLimit == 0 || cpu.cycles <= options.stepLimit)) {
            if (options.interrupts.isActive()) cpu.takeInterrupts(interrupts);

            const uint32_t address = cpu.pc;
            const uint32_t stackBefore = stackPointer;
            const uint64_t cyclesBefore = cpu.cycles;
            const m68k::Mnemonic done = cpu.step().mnemonic;
            calls.dropFinished(stackPointer);
            if (stackTop == 0) stackTop = stackPointer;

            // A call is noted only after these checks, so that one that fails is not in its own trace twice.
            std::string fault = faultAfter(cpu, done, stackBefore, stackTop);
            if (overflow.isReached(address, cpu.pc)) fault = kGuardMessage;
            if (!fault.empty()) {
                cpu.pc = address;
                throw Cpu68000::Fault{std::move(fault)};
            }
            if (isCall(done)) calls.enter(address, stackBefore);

            // A count for each of the 16 million addresses would be too much, so they end with the highest that ran.
            if (options.profile) {
                if (address >= outcome.counts.size()) outcome.counts.resize(address + 1);
                outcome.counts[address] += cpu.cycles - cyclesBefore;
            }
        }
        if (!halted)
            calls.reportStop(outcome, Ending::StepLimit,
                             fmt::format("still running after {} cycles", options.stepLimit), cpu.pc);
    } catch (Cpu68000::Fault& fault) {
        calls.reportStop(outcome, Ending::Faulted, std::move(fault.message), cpu.pc);
    }

    outcome.steps = cpu.cycles;
    outcome.interrupts = interrupts.taken();
    console.flush();
    return std::move(outcome);
}

uint32_t VirtBoard::read(uint32_t address) {
    const uint64_t nanoseconds = cpu.cycles * kNanosecondsPerCycle;
    switch (address) {
        case kTimeLow: return static_cast<uint32_t>(nanoseconds);
        case kTimeHigh: return static_cast<uint32_t>(nanoseconds >> 32);
        case kBytesReady:
            // A program polls this until there is input, so the simulator may as well wait for some.
            if (input.empty()) readLine();
            return static_cast<uint32_t>(input.size());
        default: return 0;
    }
}

// A whole line holds whole UTF-8 characters, and so can be converted. After the input's end every line is empty, so
// that no reader waits for ever.
void VirtBoard::readLine() {
    console.flush();  // the prompt must show before the wait

    std::string line;
    while (!line.ends_with('\n')) {
        const int byte = inputEnded ? -1 : console.read();
        inputEnded = byte < 0;
        line += inputEnded ? '\n' : static_cast<char>(byte);
    }
    for (const char character : utf8ToLatin9(line)) input.push_back(static_cast<uint8_t>(character));
}

void VirtBoard::write(uint32_t address, uint32_t value) {
    switch (address) {
        case kPutCharacter: return console.write(latin9ToUtf8(static_cast<uint8_t>(value)));
        case kConsoleCommand: return doConsoleCommand(value);
        case kBuffer: buffer = value; return;
        case kBufferLength: bufferLength = value; return;
        case kExitStatus: outcome.status = static_cast<uint8_t>(value); return;
        case kPowerCommand: halted = value != 0; return;
        default: return;
    }
}

void VirtBoard::doConsoleCommand(uint32_t command) {
    if (command == kWriteBuffer) {
        for (uint32_t at = 0; at < bufferLength; ++at) write(kPutCharacter, cpu.load(buffer + at, Size::Byte));
    } else if (command == kReadBuffer) {
        for (uint32_t at = 0; at < bufferLength && !input.empty(); ++at) {
            cpu.store(buffer + at, Size::Byte, input.front());
            input.pop_front();
        }
    }
}

}  // namespace poly8::simulator
