// Runs a 6502 program with a console but no video, on a CPU that counts cycles.
//
// A machine with a Commodore KERNAL gets a model of it: CHROUT, CHRIN and GETIN use the console, the jiffy clock
// and the raster line count, and every other ROM routine returns at once. Other machines print by writing to
// `consolePort`. Of a NES there is only the vertical blank, with its interrupt, and the time that a sprite DMA takes.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "simulator/address_space.hpp"
#include "simulator/cpu6502.hpp"
#include "simulator/interrupt_source.hpp"
#include "simulator/overflow_stops.hpp"
#include "support/host/console.hpp"
#include "support/run.hpp"

namespace poly8::simulator {

struct SimulatorOptions {
    uint16_t entry = 0;  // called as a subroutine: returning from it ends the program with status 0
    MemoryMap memory;
    bool hasKernal = true;
    bool isNes = false;

    bool petscii = true;                  // else the console speaks ISO 8859-15
    std::optional<uint16_t> consolePort;  // a byte written here is printed, and reading it takes one of input

    // The other ways for a program to end.
    std::vector<uint16_t> exitAddresses;   // reaching one makes A the exit status, and the program goes on to its end
    std::vector<uint16_t> finalAddresses;  // reaching one ends the program
    std::optional<uint16_t> resetRoutine;  // the run ends with the first jump from there on
    OverflowStops overflow;

    // The defaults are a C64's.
    uint16_t romStart = 0xe000;                 // of the KERNAL
    std::optional<uint16_t> jiffyClock = 0xa0;  // where the KERNAL keeps its three bytes, if a program can see them

    uint64_t cycleLimit = 0;  // 0 is none
    bool profile = false;

    InterruptPlan interrupts;  // on a NES, its NMIs come instead of the vertical blank's
    // The words in RAM that the KERNAL sends those interrupts through.
    std::optional<uint16_t> kernalIrqVector;
    std::optional<uint16_t> kernalNmiVector;

    // Called before each instruction. It may fire interrupts or model more ROM routines, and ends the run by
    // giving false.
    std::function<bool(Cpu6502&)> beforeStep;
};

// The outcome's steps and counts are cycles, the latter by address. Its trace has addresses: where the program
// stopped, and each jsr in progress. `cpu` comes with the program in its memory, and is left as the program left it.
Outcome simulate(Cpu6502& cpu, const SimulatorOptions& options, Console& console);

}  // namespace poly8::simulator
