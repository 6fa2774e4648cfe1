// Asks for interrupts at seeded, varying cycles, so that tests can stop a program between any two instructions.
//
// There are two lines, of which the second may interrupt the first one's handler. A line waits for its own handler to
// return, and counts only the cycles of the code that it may interrupt. So that code makes progress, however slow a
// handler is. The source only asks: the CPU's simulator decides when it can take an interrupt, and says so.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>

#include "support/run.hpp"

namespace poly8::simulator {

enum class InterruptLine : uint8_t { Irq, Nmi };

class InterruptSource {
public:
    explicit InterruptSource(const InterruptPlan& plan);

    // Call it before each instruction. A handler has returned once the stack is back where its interrupt found it.
    void advanceTo(uint64_t cycles, uint32_t stackPointer);

    // Stays true until the CPU takes the interrupt.
    bool isAsking(InterruptLine line) const;
    void take(InterruptLine line, uint32_t stackPointer);

    // The stack pointer that the line's interrupt found, while its handler runs.
    std::optional<uint32_t> interruptedStack(InterruptLine line) const { return stateOf(line).interruptedStack; }
    uint64_t taken() const { return count; }

private:
    struct LineState {
        uint32_t longestGap = 0;  // in cycles; 0 if the line never interrupts
        int64_t cyclesLeft = 0;   // until it asks; negative while it is kept waiting
        std::optional<uint32_t> interruptedStack;
    };

    const LineState& stateOf(InterruptLine line) const { return lines[static_cast<size_t>(line)]; }
    void drawGap(LineState& line);

    std::mt19937 random;
    std::array<LineState, 2> lines;  // by InterruptLine
    uint64_t now = 0;                // the cycle of the last advanceTo
    uint64_t count = 0;              // of the interrupts taken
};

}  // namespace poly8::simulator
