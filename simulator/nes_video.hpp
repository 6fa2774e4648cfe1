// As much of the NES's video chip, the PPU, as a program needs to keep time: the vertical blank, and how long a sprite
// DMA stops the CPU. Nothing is drawn. The times are those of an NTSC console, in CPU cycles.
#pragma once

#include <cstdint>
#include <utility>

#include "machine/machine.hpp"
#include "simulator/cpu6502.hpp"

namespace poly8::simulator {

class NesVideo {
public:
    static constexpr uint16_t kControl = 0x2000;
    static constexpr uint16_t kStatus = 0x2002;
    static constexpr uint16_t kSpriteDma = 0x4014;

    explicit NesVideo(Cpu6502& processor) : cpu(processor) {}

    // The PPU has three address lines, so its eight registers repeat up to $3fff. Any other address is given back.
    static uint16_t unmirrored(uint16_t address) {
        constexpr AddressRange kMirrors{kControl, 0x3fff};
        return kMirrors.contains(address) ? kControl + address % 8 : address;
    }

    // Call it before each instruction. True if a vertical blank has just begun.
    bool tick() {
        if (cpu.cycles < nextBlank) return false;

        blankFlagUntil = nextBlank + kCyclesPerBlank;
        nextBlank += kCyclesPerFrame;
        return true;
    }

    // What was last written to the control register is kept in the CPU's memory.
    bool allowsNmi() const { return (cpu.memory[kControl] & kNmiEnabled) != 0; }

    // As on the real chip, reading the flag clears it, so each blank is reported only once.
    uint8_t readStatus() { return cpu.cycles < std::exchange(blankFlagUntil, 0) ? kInBlank : 0; }

    // The DMA reads and writes 256 bytes, after one cycle of waiting, or two if it starts on an odd cycle.
    void runSpriteDma() { cpu.cycles += 2 * 256 + 1 + cpu.cycles % 2; }

private:
    // A line has 341 dots, and a CPU cycle lasts three. A frame has 262 lines, of which the blank takes 20.
    static constexpr uint64_t kCyclesPerFrame = 29781;
    static constexpr uint64_t kCyclesPerBlank = 2273;

    static constexpr uint8_t kNmiEnabled = 0x80;  // in the control register
    static constexpr uint8_t kInBlank = 0x80;     // in the status register

    Cpu6502& cpu;
    uint64_t nextBlank = 0;
    uint64_t blankFlagUntil = 0;
};

}  // namespace poly8::simulator
