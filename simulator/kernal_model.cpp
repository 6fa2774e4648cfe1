// The KERNAL's routines are known by their entries in its jump table, and take and give values in the registers as the
// real ones do. Their work takes no simulated time, so a cycle count measures only the program's own code.
#include "simulator/kernal_model.hpp"

namespace poly8::simulator {
namespace {

constexpr uint16_t kPrimm = 0xff7d;       // prints the text that follows the jsr, on the C128 and the X16
constexpr uint16_t kChrin = 0xffcf;       // reads a character of a line into A
constexpr uint16_t kChrout = 0xffd2;      // prints A
constexpr uint16_t kSettim = 0xffdb;      // sets the jiffy clock from A, X and Y, with A the lowest byte
constexpr uint16_t kRdtim = 0xffde;       // reads it likewise
constexpr uint16_t kGetin = 0xffe4;       // takes a key into A, or 0 if there is none
constexpr uint16_t kScreenSize = 0xffed;  // gives the columns in X and the rows in Y

constexpr int kClockBytes = 3;
constexpr int kRtsCycles = 6;

}  // namespace

void KernalModel::initialize() {
    cpu.memory[0] = kPortDirectionsAtStart;
    cpu.memory[1] = kPortAtStart;

    // A program that resets the machine through the CPU's vector thus comes to the address that ends the run.
    cpu.memory[Cpu6502::kResetVector] = kResetRoutine & 0xff;
    cpu.memory[Cpu6502::kResetVector + 1] = kResetRoutine >> 8;
}

void KernalModel::countJiffy() {
    nextJiffy += kCyclesPerJiffy;
    ++jiffies;

    // It is the KERNAL's interrupt handler that writes the clock, with the highest byte first. While interrupts are
    // off, the program may be using those bytes for something else.
    if (cpu.interruptsOff || !clockAddress) return;
    for (int byte = 0; byte < kClockBytes; ++byte)
        cpu.memory[*clockAddress + kClockBytes - 1 - byte] = jiffies >> 8 * byte;
}

void KernalModel::runRoutine() {
    // The routines for input and output report success by a clear carry.
    switch (cpu.pc) {
        case kChrout:
            terminal.print(cpu.a);
            cpu.carry = false;
            break;
        case kPrimm: {
            // It returns behind the zero that ends the text.
            uint16_t at = cpu.pullWord();
            while (cpu.memory[++at] != 0) terminal.print(cpu.memory[at]);
            cpu.push(at >> 8);
            cpu.push(at & 0xff);
            break;
        }
        case kChrin:
            // After the input's end every line is empty, so that no reader waits for ever.
            cpu.a = cpu.test(terminal.readKey().value_or(kReturnKey));
            cpu.carry = false;
            break;
        case kGetin:
            cpu.a = cpu.test(terminal.readKey().value_or(0));
            cpu.carry = false;
            break;

        case kSettim: jiffies = cpu.a | cpu.x << 8 | cpu.y << 16; break;
        case kRdtim:
            cpu.a = jiffies;
            cpu.x = jiffies >> 8;
            cpu.y = jiffies >> 16;
            break;
        case kScreenSize:
            cpu.x = 40;
            cpu.y = 25;
            break;
        default: break;
    }

    // A jsr pushes the address of its own last byte.
    cpu.pc = cpu.pullWord() + 1;
    cpu.cycles += kRtsCycles;
}

}  // namespace poly8::simulator
