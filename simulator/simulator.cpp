#include "simulator/simulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "support/host/latin9.hpp"

namespace poly8::simulator {
namespace {

constexpr uint16_t kReset = 0xfce2;
constexpr uint16_t kChrin = 0xffcf;
constexpr uint16_t kChrout = 0xffd2;
constexpr uint16_t kSettim = 0xffdb;
constexpr uint16_t kRdtim = 0xffde;
constexpr uint16_t kGetin = 0xffe4;
constexpr uint16_t kScreenSize = 0xffed;
constexpr uint16_t kRasterHigh = 0xd011;
constexpr uint16_t kRasterLow = 0xd012;
constexpr uint64_t kCyclesPerLine = 63;
constexpr uint64_t kLines = 312;
constexpr uint64_t kCyclesPerJiffy = 16421;  // a timer gives sixty a second, though a PAL picture comes fifty times
constexpr uint16_t kPpuControl = 0x2000;
constexpr uint16_t kPpuStatus = 0x2002;
constexpr AddressRange kPpuMirrors{0x2000, 0x3fff};  // of its eight registers
constexpr uint16_t kOamDma = 0x4014;
constexpr uint8_t kInBlank = 0x80;
constexpr uint64_t kNesCyclesPerFrame = 29781;
constexpr uint64_t kNesCyclesPerBlank = 2273;
constexpr uint64_t kOamDmaCycles = 513;  // and one more if it starts on an odd cycle
constexpr int kStackBytes = 256;
constexpr uint8_t kReturnKey = 13;
constexpr uint16_t kNmiVector = 0xfffa;
constexpr uint16_t kIrqVector = 0xfffe;
constexpr uint8_t kInterruptBytes = 3;  // the return address and the flags
constexpr uint8_t kKernalIrqBytes = 6;  // and A, X and Y

// In the lower-case character set. Graphics and control codes print nothing.
std::string fromPetscii(uint8_t code) {
    if (code == kReturnKey) return "\n";
    if (code >= 0x41 && code <= 0x5a) return {static_cast<char>(code + 0x20)};
    if (code >= 0x61 && code <= 0x7a) return {static_cast<char>(code - 0x20)};
    if (code >= 0xc1 && code <= 0xda) return {static_cast<char>(code - 0x80)};
    return code >= 0x20 && code <= 0x5d ? std::string{static_cast<char>(code)} : "";
}

uint8_t toPetscii(int character) {
    if (character >= 'a' && character <= 'z') return character - 0x20;
    return character >= 'A' && character <= 'Z' ? character + 0x80 : character;
}

class Simulator final : public Device {
public:
    Simulator(Cpu6502& cpu, const SimulatorOptions& options, Console& console)
        : cpu(cpu), options(options), console(console), space(cpu, options.memory), interrupts(options.interrupts) {
        for (int page = 0; page <= UINT8_MAX; ++page) {
            const bool hasConsole = options.consolePort && *options.consolePort >> 8 == page;
            if (hasConsole || (!cpu.hasDevice(page) && !space.isPlainRam(page))) cpu.attach(*this, page, page);
        }
        if (options.profile) outcome.counts.resize(cpu.memory.size());
        if (options.hasKernal) {
            cpu.memory[0] = 0x2f;
            cpu.memory[1] = 0x37;
            cpu.memory[0xfffc] = kReset & 0xff;
            cpu.memory[0xfffd] = kReset >> 8;
        }
        cpu.pushWord(kReset - 1);
        bottom = cpu.s;
        stackUsed = UINT8_MAX - cpu.s;
        cpu.pc = options.entry;
    }

    Outcome run() {
        while (!finished() && (!options.beforeStep || options.beforeStep(cpu))) {
            if (options.interrupts.isActive() && takeInterrupts()) continue;
            const uint16_t at = cpu.pc;
            const uint64_t before = cpu.cycles;
            if (options.cycleLimit != 0 && before > options.cycleLimit)
                stop(Ending::StepLimit, fmt::format("still running after {} cycles", options.cycleLimit));
            else
                advance();
            if (options.profile) outcome.counts[at] += cpu.cycles - before;
        }
        space.uncoverRam();
        outcome.steps = cpu.cycles;
        outcome.interrupts = interrupts.taken();
        console.flush();
        return std::move(outcome);
    }

    uint8_t read(uint16_t address) override {
        if (address == options.consolePort) return key(0);
        if (options.isNes && registerAt(address) == kPpuStatus) return readPpuStatus();
        return space.read(address);
    }

    void write(uint16_t address, uint8_t value) override {
        space.write(options.isNes ? registerAt(address) : address, value);
        if (address == options.consolePort) print(value);
        if (options.isNes && address == kOamDma) cpu.cycles += kOamDmaCycles + cpu.cycles % 2;
    }

private:
    struct Call {
        uint16_t address;
        uint8_t stackPointer;  // before the jsr
    };

    struct Arrival {
        uint16_t from;
        bool isCall;
    };

    bool finished() {
        if (std::ranges::count(options.exitAddresses, cpu.pc) != 0 && outcome.message.empty()) outcome.status = cpu.a;
        if (isResetting && arrival) return true;
        isResetting = isResetting || cpu.pc == options.resetRoutine;
        const bool returned = cpu.pc == kReset && (options.hasKernal || cpu.s == uint8_t(bottom + 2));
        return returned || !outcome.message.empty() || std::ranges::count(options.finalAddresses, cpu.pc) != 0;
    }

    void stop(Ending ending, std::string message) {
        outcome.ending = ending;
        outcome.status = kFaultStatus;
        outcome.message = std::move(message);
        outcome.trace = {cpu.pc};
        std::for_each(calls.rbegin(), calls.rend(), [&](const Call& call) { outcome.trace.push_back(call.address); });
    }

    void advance() {
        if (options.hasKernal) tick();
        if (options.isNes && cpu.cycles >= nextBlank) beginBlank();
        while (!calls.empty() && calls.back().stackPointer <= cpu.s) calls.pop_back();

        const uint16_t at = cpu.pc;
        try {
            space.checkFetch(at);
            if (isInKernal())
                callKernal();
            else
                execute();
        } catch (AccessFault& fault) {
            cpu.pc = at;
            stop(Ending::Faulted, std::move(fault.message));
        }
    }

    bool isInKernal() const {
        return options.hasKernal && cpu.pc >= options.romStart && cpu.memory[cpu.pc] == 0 && space.showsKernal();
    }

    void execute() {
        using enum isa::Mnemonic;
        const isa::Mnemonic mnemonic = cpu.next().mnemonic;
        const auto isOneOf = [&](auto... others) { return ((mnemonic == others) || ...); };
        if (mnemonic == Brk) return stopAt("brk");

        // The stack pointer wraps, so it cannot tell a full stack from an empty one.
        stackUsed += static_cast<int8_t>(UINT8_MAX - cpu.s - stackUsed);
        if (mnemonic == Jsr && stackUsed + 2 > kStackBytes)
            return stop(Ending::Faulted, "stack overflow: calls are nested too deeply");
        if (stackUsed > kStackBytes || (stackUsed == kStackBytes && isOneOf(Pha, Php, Phx, Phy)))
            return stop(Ending::Faulted, "stack overflow: too much was pushed");
        if (stackUsed <= 0 && isOneOf(Pla, Plp, Plx, Ply, Rts, Rti))
            return stop(Ending::Faulted, "stack underflow: more was popped than pushed");

        const uint16_t at = cpu.pc;
        if (mnemonic == Jsr) calls.push_back({at, cpu.s});
        if (!cpu.step()) return stopAt(fmt::format("opcode ${:02x}", cpu.memory[at]));
        if (mnemonic == Txs) stackUsed = UINT8_MAX - cpu.s;
        arrival = isOneOf(Jsr, Jmp, Rts) ? std::optional(Arrival{at, mnemonic == Jsr}) : std::nullopt;

        if (!options.overflow.isReached(at, cpu.pc)) return;
        cpu.pc = at;
        stop(Ending::Faulted, std::string(kGuardMessage));
    }

    // A jump straight to an opcode that stops the CPU, or to cleared memory, is the jump's fault.
    void stopAt(const std::string& what) {
        if (!arrival || (cpu.memory[cpu.pc] == 0 && cpu.word(cpu.pc + 1) != 0))
            return stop(Ending::Faulted, fmt::format("{} at ${:04x} stops the program", what, cpu.pc));
        const bool missesKernal = cpu.pc >= options.romStart && !space.showsKernal();
        stop(Ending::Faulted, fmt::format("jump to ${:04x}, which is no code{}", cpu.pc,
                                          missesKernal ? " while $01 has the KERNAL banked out" : ""));
        outcome.trace[0] = arrival->from;
        if (arrival->isCall) outcome.trace.erase(outcome.trace.begin());
    }

    void tick() {
        const uint64_t line = cpu.cycles / kCyclesPerLine % kLines;
        if (space.showsDevices()) {
            cpu.memory[kRasterLow] = line;
            cpu.memory[kRasterHigh] = (cpu.memory[kRasterHigh] & 0x7f) | (line >> 8) << 7;
        }

        if (cpu.cycles < nextJiffy) return;
        nextJiffy += kCyclesPerJiffy;
        ++jiffies;
        if (cpu.interruptsOff || !options.jiffyClock) return;
        for (int byte = 0; byte < 3; ++byte) cpu.memory[*options.jiffyClock + 2 - byte] = jiffies >> 8 * byte;
    }

    void beginBlank() {
        blankSeenUntil = nextBlank + kNesCyclesPerBlank;
        nextBlank += kNesCyclesPerFrame;
        if (allowsNmi() && options.interrupts.longestNmiGap == 0) cpu.nmi();
    }

    static uint16_t registerAt(uint16_t address) {
        return kPpuMirrors.contains(address) ? kPpuControl + address % 8 : address;
    }

    // A blank is told only once.
    uint8_t readPpuStatus() { return cpu.cycles < std::exchange(blankSeenUntil, 0) ? kInBlank : 0; }

    bool allowsNmi() const { return !options.isNes || (cpu.memory[kPpuControl] & 0x80) != 0; }

    // True if the CPU has been sent elsewhere.
    bool takeInterrupts() {
        using enum InterruptLine;
        const uint16_t before = cpu.pc;
        if (isInKernal()) finishKernalInterrupt();
        interrupts.advanceTo(cpu.cycles, cpu.s);
        if (interrupts.isAsking(Nmi) && allowsNmi()) take(Nmi, kNmiVector, options.kernalNmiVector);
        if (interrupts.isAsking(Irq) && !cpu.interruptsOff) take(Irq, kIrqVector, options.kernalIrqVector);
        return cpu.pc != before || !outcome.message.empty();
    }

    // An interrupt waits until the program has a handler for it.
    void take(InterruptLine line, uint16_t vector, std::optional<uint16_t> kernalVector) {
        const bool isThroughKernal = cpu.word(vector) == 0 && kernalVector && space.showsKernal();
        const uint16_t handler = cpu.word(isThroughKernal ? *kernalVector : vector);
        if (handler == 0 || handler == UINT16_MAX) return;
        if (cpu.s < kKernalIrqBytes) return stop(Ending::Faulted, "stack overflow: an interrupt has no room");

        interrupts.take(line, cpu.s);
        arrival.reset();
        if (line == InterruptLine::Nmi)
            cpu.nmi();
        else
            cpu.irq();
        if (isThroughKernal && line == InterruptLine::Irq)
            for (const uint8_t value : {cpu.a, cpu.x, cpu.y}) cpu.push(value);
        cpu.pc = handler;
    }

    // A handler that enters the KERNAL with nothing of its own on the stack has jumped to the system's handler.
    void finishKernalInterrupt() {
        const bool endsNmi = interrupts.interruptedStack(InterruptLine::Nmi) == cpu.s + kInterruptBytes;
        const bool endsIrq = interrupts.interruptedStack(InterruptLine::Irq) == cpu.s + kKernalIrqBytes;
        if (!endsNmi && !endsIrq) return;

        if (!endsNmi)
            for (uint8_t* saved : {&cpu.y, &cpu.x, &cpu.a}) *saved = cpu.pull();
        cpu.setStatus(cpu.pull());
        cpu.pc = cpu.pullWord();
    }

    void print(uint8_t code) {
        console.write(options.petscii ? fromPetscii(code) : latin9ToUtf8(code == kReturnKey ? '\n' : code));
    }

    uint8_t key(uint8_t atEnd) {
        const int character = console.read();
        if (character < 0) return atEnd;
        if (character == '\n' && options.hasKernal) return kReturnKey;
        return options.petscii ? toPetscii(character) : character;
    }

    void callKernal() {
        switch (cpu.pc) {
            case kChrout: print(cpu.a); break;
            case kChrin: cpu.a = cpu.test(key(kReturnKey)); break;
            case kGetin: cpu.a = cpu.test(key(0)); break;
            case kSettim: jiffies = cpu.a | cpu.x << 8 | cpu.y << 16; break;
            case kRdtim: cpu.a = jiffies, cpu.x = jiffies >> 8, cpu.y = jiffies >> 16; break;
            case kScreenSize: cpu.x = 40, cpu.y = 25; break;
            default: break;
        }
        if (cpu.pc == kChrout || cpu.pc == kChrin || cpu.pc == kGetin) cpu.carry = false;
        cpu.pc = cpu.pullWord() + 1;
        cpu.cycles += 6;  // its rts
    }

    Cpu6502& cpu;
    const SimulatorOptions& options;
    Console& console;
    AddressSpace space;
    InterruptSource interrupts;
    Outcome outcome;
    std::vector<Call> calls;
    std::optional<Arrival> arrival;  // if the instruction before jumped here
    bool isResetting = false;
    uint8_t bottom = 0;
    int stackUsed = 0;
    uint32_t jiffies = 0;
    uint64_t blankSeenUntil = 0;
    uint64_t nextBlank = 0;
    uint64_t nextJiffy = kCyclesPerJiffy;
};

}  // namespace

Outcome simulate(Cpu6502& cpu, const SimulatorOptions& options, Console& console) {
    return Simulator(cpu, options, console).run();
}

}  // namespace poly8::simulator
