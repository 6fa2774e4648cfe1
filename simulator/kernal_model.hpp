// Stands in for the KERNAL, the ROM of a Commodore machine, which the simulator does not have. When the program calls
// into that ROM, the model does the routine's work itself and returns. It also keeps the two things that programs wait
// for: the jiffy clock, which counts sixtieths of a second, and the video chip's raster line. Its times are a PAL
// C64's.
#pragma once

#include <cstdint>
#include <optional>

#include "simulator/address_space.hpp"
#include "simulator/cpu6502.hpp"
#include "simulator/terminal.hpp"

namespace poly8::simulator {

class KernalModel {
public:
    static constexpr uint16_t kResetRoutine = 0xfce2;

    // `clock` is the address of the jiffy clock's three bytes, if the program is to see them.
    KernalModel(Cpu6502& processor, const AddressSpace& addresses, const Terminal& attached,
                std::optional<uint16_t> clock)
        : cpu(processor), space(addresses), terminal(attached), clockAddress(clock) {}

    // Sets what a program finds in memory after the machine has started.
    void initialize();

    // Call it before each instruction.
    void tick() {
        // Otherwise these addresses show the program's RAM. The line's ninth bit is the top bit of a control register.
        if (space.showsDevices()) {
            const uint64_t line = cpu.cycles / kCyclesPerLine % kLinesPerFrame;
            cpu.memory[kRasterLow] = line;
            cpu.memory[kRasterHigh] = (cpu.memory[kRasterHigh] & 0x7f) | (line >> 8) << 7;
        }
        if (cpu.cycles >= nextJiffy) countJiffy();
    }

    // Does the routine at the CPU's `pc`, and its rts. One that is not modelled does nothing else.
    void runRoutine();

private:
    static constexpr uint16_t kRasterHigh = 0xd011;
    static constexpr uint16_t kRasterLow = 0xd012;
    static constexpr uint64_t kCyclesPerLine = 63;
    static constexpr uint64_t kLinesPerFrame = 312;

    // 985,248 cycles a second, over 60. A timer gives the jiffies, though a PAL picture comes only 50 times a second.
    static constexpr uint64_t kCyclesPerJiffy = 16421;

    void countJiffy();

    Cpu6502& cpu;
    const AddressSpace& space;
    const Terminal& terminal;
    std::optional<uint16_t> clockAddress;
    uint32_t jiffies = 0;
    uint64_t nextJiffy = kCyclesPerJiffy;  // the cycle at which it comes
};

}  // namespace poly8::simulator
