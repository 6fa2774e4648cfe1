// Runs a bytecode program from freshly initialized memory.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vm/console.hpp"
#include "vm/format/program.hpp"
#include "vm/interrupt_source.hpp"

namespace poly8::vm {

constexpr int kFaultStatus = 70;

// For a 6502 or 68000 program that stops itself because its stack is nearly full.
constexpr std::string_view kGuardMessage = "stack overflow: calls are nested too deeply, or too much was pushed";

// Where such a program goes: to one routine, or round in a branch to itself.
struct OverflowStops {
    std::optional<uint32_t> routine;
    std::vector<uint32_t> branches;

    bool isReached(uint32_t from, uint32_t to) const {
        return to == routine || (to == from && std::ranges::count(branches, to) != 0);
    }
};

struct RunOptions {
    std::optional<uint32_t> entry;  // one of Program::testEntries, instead of the program's own
    std::string folder = ".";       // the program's files stay inside it
    uint64_t stepLimit = 0;         // 0 is none, for both limits
    uint64_t frameLimit = 0;
    bool profile = false;
    bool realTime = false;     // waiting for a frame takes 1/60 second, instead of no time
    InterruptPlan interrupts;  // for the CPU simulators
};

enum class Ending : uint8_t { Exited, Faulted, StepLimit, FrameLimit };

// Shades of grey, row by row. Empty unless the program switched graphics on.
struct Screen {
    uint32_t width = 0;
    uint32_t height = 0;
    std::vector<uint8_t> pixels;
};

struct Outcome {
    Ending ending = Ending::Exited;
    int status = 0;       // the program's own, or kFaultStatus after a fault or the step limit
    std::string message;  // after those two: "index 9 is out of bounds for length 4"
    // After those two: where it stopped and then each caller, inlined ones too, as indices of Program::locations.
    std::vector<uint32_t> trace;
    uint64_t steps = 0;            // counted only with a step limit or a profile
    std::vector<uint64_t> counts;  // with a profile: how often each instruction ran
    uint64_t interrupts = 0;       // how many of the InterruptPlan's were taken
    Screen screen;
};

// The program must be valid: deserialize() and the code generator give no others.
Outcome run(const Program& program, const RunOptions& options, Console& console);

// What a failed check says, given the two values that it reports.
std::string trapMessage(Fault kind, uint64_t first, uint64_t second);

// "file:line:column: error: message", and a line for each call in the trace. A long trace is cut in the middle.
std::string describeFault(const Program& program, const Outcome& outcome);

}  // namespace poly8::vm
