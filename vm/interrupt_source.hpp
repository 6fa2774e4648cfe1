// Asks for interrupts at seeded, varying cycles, so that tests can stop a program between any two instructions.
//
// There are two lines, of which the second may interrupt the first one's handler. A line waits for its own handler to
// return, and counts only the cycles of the code that it may interrupt. So that code gets on, however slow a handler
// is.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <random>

namespace poly8::vm {

// Each gap is drawn evenly from 1 cycle to the longest. A line whose longest gap is 0 never asks.
struct InterruptPlan {
    uint32_t seed = 0;
    uint32_t longestIrqGap = 0;  // the 68000's level 4
    uint32_t longestNmiGap = 0;  // the 68000's level 6

    bool isActive() const { return longestIrqGap != 0 || longestNmiGap != 0; }
};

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
        uint32_t longestGap = 0;
        int64_t cyclesLeft = 0;
        std::optional<uint32_t> interruptedStack;
    };

    const LineState& stateOf(InterruptLine line) const { return lines[static_cast<size_t>(line)]; }
    void drawGap(LineState& line);

    std::mt19937 random;
    std::array<LineState, 2> lines;
    uint64_t now = 0;
    uint64_t count = 0;
};

}  // namespace poly8::vm
