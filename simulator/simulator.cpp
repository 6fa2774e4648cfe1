// The loop that runs a 6502 program. Before each instruction it decides whether the program has ended, delivers any
// interrupt, and advances the models of the machine (kernal_model.hpp, nes_video.hpp). Around the instruction it looks
// for the mistakes after which a real 6502 would run on: a stack that wraps, and a jump to what is no code.
//
// The Simulator is also the CPU's Device for every page that is not plain RAM. It answers for the console's port and
// the NES's registers, and leaves the other addresses to the AddressSpace.
#include "simulator/simulator.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "simulator/call_stack.hpp"
#include "simulator/kernal_model.hpp"
#include "simulator/nes_video.hpp"
#include "simulator/terminal.hpp"

namespace poly8::simulator {
namespace {

using isa::Mnemonic;

// The program is entered as a subroutine that returns here. So a return and a reset end the run alike.
constexpr uint16_t kEndAddress = KernalModel::kResetRoutine;

constexpr int kStackBytes = 256;
constexpr uint8_t kReturnAddressBytes = 2;
constexpr uint8_t kInterruptBytes = 3;  // the CPU pushes the return address and the flags
constexpr uint8_t kKernalIrqBytes = 6;  // and the KERNAL adds A, X and Y before it calls the program's handler

template <typename... Mnemonics>
bool isOneOf(Mnemonic mnemonic, Mnemonics... choices) {
    return ((mnemonic == choices) || ...);
}

class Simulator final : public Device {
public:
    Simulator(Cpu6502& cpu, const SimulatorOptions& options, Console& console)
        : cpu(cpu),
          options(options),
          terminal{.console = console, .petscii = options.petscii, .hasReturnKey = options.hasKernal},
          space(cpu, options.memory),
          kernal(cpu, space, terminal, options.jiffyClock),
          nes(cpu),
          interrupts(options.interrupts) {
        // The CPU accesses plain RAM directly, which is faster. A device that the caller has attached stays.
        for (int page = 0; page <= UINT8_MAX; ++page) {
            const bool hasConsole = options.consolePort && *options.consolePort >> 8 == page;
            if (hasConsole || (!cpu.hasDevice(page) && !space.isPlainRam(page))) cpu.attach(*this, page, page);
        }
        if (options.profile) outcome.counts.resize(cpu.memory.size());
        if (options.hasKernal) kernal.initialize();

        // A program may chain its handler to the one that it finds. Any address in the ROM serves as the system's.
        if (options.hasKernal && options.kernalIrqVector && cpu.word(*options.kernalIrqVector) == 0) {
            cpu.memory[*options.kernalIrqVector] = options.romStart & UINT8_MAX;
            cpu.memory[*options.kernalIrqVector + 1] = options.romStart >> 8;
        }

        // An rts goes to the address after the one that it pulls.
        stackAfterEnd = cpu.s;
        cpu.pushWord(kEndAddress - 1);
        stackUsed = UINT8_MAX - cpu.s;
        cpu.pc = options.entry;
    }

    Outcome run() {
        while (true) {
            noteExitStatus();
            if (hasEnded()) break;
            if (options.beforeStep && !options.beforeStep(cpu)) break;

            // The checks above must also see the first instruction of a handler.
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
        terminal.console.flush();
        return std::move(outcome);
    }

    uint8_t read(uint16_t address) override {
        if (address == options.consolePort) return terminal.readKey().value_or(0);
        if (options.isNes && NesVideo::unmirrored(address) == NesVideo::kStatus) return nes.readStatus();
        return space.read(address);
    }

    void write(uint16_t address, uint8_t value) override {
        space.write(options.isNes ? NesVideo::unmirrored(address) : address, value);
        if (address == options.consolePort) terminal.print(value);
        if (options.isNes && address == NesVideo::kSpriteDma) nes.runSpriteDma();
    }

private:
    // A jsr, jmp or rts.
    struct Jump {
        uint16_t from;
        bool isCall;
    };

    // ---- The end of the run

    bool isStopped() const { return !outcome.message.empty(); }
    bool isAtOneOf(const std::vector<uint16_t>& addresses) const { return std::ranges::count(addresses, cpu.pc) != 0; }

    // The machine has no notion of an exit status, so it is taken from the argument of the library's exit routine.
    void noteExitStatus() {
        if (isAtOneOf(options.exitAddresses) && !isStopped()) outcome.status = cpu.a;
    }

    bool hasEnded() {
        // The library's reset routine first prepares the machine, and then jumps to where no code is modelled.
        if (isResetting && lastJump) return true;
        isResetting = isResetting || cpu.pc == options.resetRoutine;

        // Without a KERNAL the program's own code may lie at that address, so the stack must show that it has returned.
        const bool hasReturned = cpu.pc == kEndAddress && (options.hasKernal || cpu.s == stackAfterEnd);
        return hasReturned || isStopped() || isAtOneOf(options.finalAddresses);
    }

    void stop(Ending ending, std::string message) { calls.reportStop(outcome, ending, std::move(message), cpu.pc); }

    // The CPU is at a brk, or at an opcode that it cannot run; `what` names it.
    void stopAtOpcode(const std::string& what) {
        // If a jump led straight here, the jump is at fault. But a brk with more than zeros after it is no cleared
        // memory: the program has put it there.
        const bool isProgramsBrk = cpu.memory[cpu.pc] == 0 && cpu.word(cpu.pc + 1) != 0;
        if (!lastJump || isProgramsBrk)
            return stop(Ending::Faulted, fmt::format("{} at ${:04x} stops the program", what, cpu.pc));

        const bool missesKernal = cpu.pc >= options.romStart && !space.showsKernal();
        stop(Ending::Faulted, fmt::format("jump to ${:04x}, which is no code{}", cpu.pc,
                                          missesKernal ? " while $01 has the KERNAL banked out" : ""));

        // The trace is to start at the jump. A jsr is already in it, as the innermost call in progress.
        if (lastJump->isCall)
            outcome.trace.erase(outcome.trace.begin());
        else
            outcome.trace[0] = lastJump->from;
    }

    // ---- One instruction

    void advance() {
        if (options.hasKernal) kernal.tick();

        // The NMIs of an InterruptPlan come instead of the vertical blank's.
        const bool blankBegins = options.isNes && nes.tick();
        if (blankBegins && nes.allowsNmi() && options.interrupts.longestNmiGap == 0) cpu.nmi();
        calls.dropFinished(cpu.s);

        const uint16_t at = cpu.pc;
        try {
            space.checkFetch(at);
            if (isInKernal())
                kernal.runRoutine();
            else
                execute();
        } catch (AccessFault& fault) {
            cpu.pc = at;
            stop(Ending::Faulted, std::move(fault.message));
        }
    }

    // The ROM is absent, so its addresses hold zeros. Any other byte there is code that has been loaded, and is run.
    bool isInKernal() const {
        return options.hasKernal && cpu.pc >= options.romStart && cpu.memory[cpu.pc] == 0 && space.showsKernal();
    }

    void execute() {
        using enum Mnemonic;
        const Mnemonic mnemonic = cpu.next().mnemonic;
        if (mnemonic == Brk) return stopAtOpcode("brk");

        // The stack pointer wraps, so it cannot tell a full stack from an empty one. stackUsed follows it without
        // wrapping, by the difference between the two as a signed byte.
        stackUsed += static_cast<int8_t>(UINT8_MAX - cpu.s - stackUsed);
        if (const char* fault = stackFaultOf(mnemonic)) return stop(Ending::Faulted, fault);

        const uint16_t at = cpu.pc;
        if (mnemonic == Jsr) calls.enter(at, cpu.s);
        if (!cpu.step()) return stopAtOpcode(fmt::format("opcode ${:02x}", cpu.memory[at]));

        // A txs may move the stack pointer by any distance, and starts the count afresh.
        if (mnemonic == Txs) stackUsed = UINT8_MAX - cpu.s;
        lastJump.reset();
        if (isOneOf(mnemonic, Jsr, Jmp, Rts)) lastJump = Jump{.from = at, .isCall = mnemonic == Jsr};

        // The program's own guard has found the stack nearly full. The place to report is that guard.
        if (options.overflow.isReached(at, cpu.pc)) {
            cpu.pc = at;
            stop(Ending::Faulted, std::string(kGuardMessage));
        }
    }

    // What this instruction would do wrong with the stack, or null.
    const char* stackFaultOf(Mnemonic mnemonic) const {
        using enum Mnemonic;
        if (mnemonic == Jsr && stackUsed + kReturnAddressBytes > kStackBytes)
            return "stack overflow: calls are nested too deeply";

        // Only an interrupt can have pushed past the end unchecked.
        const bool hasWrapped = stackUsed > kStackBytes;
        if (hasWrapped || (stackUsed == kStackBytes && isOneOf(mnemonic, Pha, Php, Phx, Phy)))
            return "stack overflow: too much was pushed";
        if (stackUsed <= 0 && isOneOf(mnemonic, Pla, Plp, Plx, Ply, Rts, Rti))
            return "stack underflow: more was popped than pushed";
        return nullptr;
    }

    // ---- The interrupts of an InterruptPlan

    // True if the CPU has been sent elsewhere, or the run has been stopped.
    bool takeInterrupts() {
        using enum InterruptLine;
        const uint16_t before = cpu.pc;
        if (isInKernal()) finishKernalInterrupt();
        interrupts.advanceTo(cpu.cycles, cpu.s);

        // The NMI goes first. Taking it turns interrupts off, so an IRQ then waits.
        const bool allowsNmi = !options.isNes || nes.allowsNmi();
        if (interrupts.isAsking(Nmi) && allowsNmi) take(Nmi, Cpu6502::kNmiVector, options.kernalNmiVector);
        if (interrupts.isAsking(Irq) && !cpu.interruptsOff) take(Irq, Cpu6502::kIrqVector, options.kernalIrqVector);
        return cpu.pc != before || isStopped();
    }

    void take(InterruptLine line, uint16_t cpuVector, std::optional<uint16_t> kernalVector) {
        // The CPU's vector is 0 if it lies in the absent ROM. The real KERNAL would pass the interrupt on, through a
        // vector of its own in RAM.
        const bool isThroughKernal = cpu.word(cpuVector) == 0 && kernalVector && space.showsKernal();
        const uint16_t handler = cpu.word(isThroughKernal ? *kernalVector : cpuVector);

        // An interrupt waits until the program has a handler for it. Unset RAM holds 0 here, and unused ROM holds $ff.
        if (handler == 0 || handler == UINT16_MAX || (isThroughKernal && handler == options.romStart)) return;
        if (cpu.s < kKernalIrqBytes) return stop(Ending::Faulted, "stack overflow: an interrupt has no room");

        interrupts.take(line, cpu.s);
        lastJump.reset();
        if (line == InterruptLine::Nmi)
            cpu.nmi();
        else
            cpu.irq();

        // The KERNAL saves the registers for an IRQ's handler, but not for an NMI's.
        if (isThroughKernal && line == InterruptLine::Irq)
            for (const uint8_t value : {cpu.a, cpu.x, cpu.y}) cpu.push(value);
        cpu.pc = handler;
    }

    // A handler that enters the KERNAL with nothing of its own on the stack has not called a routine. It has jumped to
    // the system's handler, which ends by restoring the registers that were saved, and with an rti.
    void finishKernalInterrupt() {
        const bool endsNmi = interrupts.interruptedStack(InterruptLine::Nmi) == cpu.s + kInterruptBytes;
        const bool endsIrq = interrupts.interruptedStack(InterruptLine::Irq) == cpu.s + kKernalIrqBytes;
        if (!endsNmi && !endsIrq) return;

        if (!endsNmi)
            for (uint8_t* saved : {&cpu.y, &cpu.x, &cpu.a}) *saved = cpu.pull();
        cpu.setStatus(cpu.pull());
        cpu.pc = cpu.pullWord();
    }

    Cpu6502& cpu;
    const SimulatorOptions& options;
    Terminal terminal;
    AddressSpace space;
    KernalModel kernal;  // used only with options.hasKernal
    NesVideo nes;        // used only with options.isNes
    InterruptSource interrupts;

    Outcome outcome;
    CallStack calls;
    std::optional<Jump> lastJump;  // set if the last instruction was one
    bool isResetting = false;      // the program has entered options.resetRoutine
    uint8_t stackAfterEnd = 0;     // the stack pointer once the program has returned
    int stackUsed = 0;             // in bytes
};

}  // namespace

Outcome simulate(Cpu6502& cpu, const SimulatorOptions& options, Console& console) {
    return Simulator(cpu, options, console).run();
}

}  // namespace poly8::simulator
