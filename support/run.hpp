// What goes into one run of a compiled program, and what comes out. The VM and the simulators of real CPUs know nothing
// of each other, but both take these options and give this outcome, so the commands `run`, `test` and `profile` treat
// all targets alike. A step is one instruction on the VM, and one clock cycle on a real CPU.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace poly8 {

// The exit status of a run that was stopped: EX_SOFTWARE of sysexits.h.
constexpr int kFaultStatus = 70;

// Interrupts at random moments, for testing handlers: see simulator/interrupt_source.hpp. Each gap is drawn evenly from
// 1 cycle to the longest. A line whose longest gap is 0 never interrupts.
struct InterruptPlan {
    uint32_t seed = 0;
    uint32_t longestIrqGap = 0;  // the 68000's level 4
    uint32_t longestNmiGap = 0;  // the 68000's level 6

    bool isActive() const { return longestIrqGap != 0 || longestNmiGap != 0; }
};

struct RunOptions {
    // Only for the VM.
    std::optional<uint32_t> entry;  // one of vm::Program::testEntries, instead of the program's own
    std::string folder = ".";       // the program's files stay inside it
    uint64_t frameLimit = 0;        // 0 is none
    bool realTime = false;          // waiting for a frame takes 1/60 second, instead of no time

    uint64_t stepLimit = 0;  // 0 is none
    bool profile = false;    // fills Outcome::counts

    // Only for the simulators.
    InterruptPlan interrupts;
};

enum class Ending : uint8_t { Exited, Faulted, StepLimit, FrameLimit };

// The VM's picture: shades of grey, row by row. Empty unless the program switched graphics on.
struct Screen {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<uint8_t> pixels;
};

struct Outcome {
    Ending ending = Ending::Exited;
    int status = 0;  // the program's own, or kFaultStatus after a fault or the step limit

    // After a fault or the step limit: why the program stopped, where, and then each call in progress. From the VM the
    // trace has indices of vm::Program::locations, inlined calls included. From a simulator it has addresses.
    std::string message;  // "index 9 is out of bounds for length 4"
    std::vector<uint32_t> trace;

    uint64_t steps = 0;            // the VM counts them only with a step limit or a profile
    std::vector<uint64_t> counts;  // the steps spent in each instruction, by its number or its address
    uint64_t interrupts = 0;       // how many of the InterruptPlan's were taken
    Screen screen;
};

}  // namespace poly8
