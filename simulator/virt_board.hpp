// Runs a 68000 program on a model of QEMU's "virt" board: its console, its clock and its power controller. Unlike QEMU
// it counts cycles, and stops at what a real 68000 refuses. It has no boot information, and no interrupts but those
// of an InterruptPlan.
#pragma once

#include <deque>

#include "simulator/cpu68000.hpp"
#include "simulator/interrupt_source.hpp"
#include "simulator/overflow_stops.hpp"
#include "support/host/console.hpp"
#include "support/run.hpp"

namespace poly8::simulator {

class VirtBoard final : private Cpu68000::Devices {
public:
    explicit VirtBoard(Console& attached) : cpu(*this), console(attached) {}

    // The caller loads the program and sets these before the run.
    Cpu68000 cpu;
    OverflowStops overflow;

    // From the CPU's `pc`. The outcome's steps and counts are cycles, the latter by address. Its trace has addresses:
    // where the program stopped, and each call in progress.
    Outcome run(const RunOptions& options);

private:
    uint32_t read(uint32_t address) override;
    void write(uint32_t address, uint32_t value) override;
    void readLine();
    void doConsoleCommand(uint32_t command);

    Console& console;
    Outcome outcome;
    bool halted = false;

    // The console's state.
    bool inputEnded = false;
    std::deque<uint8_t> input;  // what the program has not yet read of the last line
    uint32_t buffer = 0;        // the address for the next command
    uint32_t bufferLength = 0;
};

}  // namespace poly8::simulator
