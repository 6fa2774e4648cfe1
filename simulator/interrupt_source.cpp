// Each line counts down a gap, drawn at random, and asks for an interrupt when it has run out. The next gap is drawn
// when the CPU takes that interrupt.
#include "simulator/interrupt_source.hpp"

namespace poly8::simulator {

InterruptSource::InterruptSource(const InterruptPlan& plan) : random(plan.seed) {
    auto& [irq, nmi] = lines;
    irq.longestGap = plan.longestIrqGap;
    nmi.longestGap = plan.longestNmiGap;
    for (LineState& line : lines) drawGap(line);
}

// The standard fixes the generator's numbers but no distribution's, and a seed must mean the same everywhere.
void InterruptSource::drawGap(LineState& line) {
    if (line.longestGap != 0) line.cyclesLeft = 1 + static_cast<int64_t>(random() % line.longestGap);
}

void InterruptSource::advanceTo(uint64_t cycles, uint32_t stackPointer) {
    const auto passed = static_cast<int64_t>(cycles - now);
    now = cycles;

    // An NMI may interrupt anything but its own handler. An IRQ may interrupt neither handler.
    auto& [irq, nmi] = lines;
    if (!nmi.interruptedStack) nmi.cyclesLeft -= passed;
    if (!nmi.interruptedStack && !irq.interruptedStack) irq.cyclesLeft -= passed;

    // This comes second, so that the instruction that returns still counts as the handler's.
    for (LineState& line : lines)
        if (line.interruptedStack && stackPointer >= *line.interruptedStack) line.interruptedStack.reset();
}

bool InterruptSource::isAsking(InterruptLine line) const {
    const LineState& state = stateOf(line);
    return state.longestGap != 0 && state.cyclesLeft <= 0;
}

void InterruptSource::take(InterruptLine line, uint32_t stackPointer) {
    LineState& state = lines[static_cast<size_t>(line)];
    state.interruptedStack = stackPointer;
    drawGap(state);
    ++count;
}

}  // namespace poly8::simulator
