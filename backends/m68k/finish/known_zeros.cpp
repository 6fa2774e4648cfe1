// A forward data-flow analysis. It starts by taking every lane for zero and takes back what it must, so it also finds
// the zeros that last round a loop.
//
// reuse.cpp uses the results while it drops steps, and it drops a step if its live lanes come out the same without it.
// So a zero that a step writes to a dead lane cannot be relied on: that step may be gone.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A lane is one
// of the three parts of a register (its low byte, the next byte, its upper word), or a group of flags. Each register
// has three bits in a set of Lanes, in that order, so a set for d0 is shifted to make one for any other. A clear is a
// move of 0 into a register.
#include "backends/m68k/finish/known_zeros.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

// The lanes of `target` that would be zero if the source were moved there whole.
Lanes zerosOfSource(const Place& source, Register target, Lanes zeros) {
    Lanes inD0 = 0;
    if (source.isRegister()) inD0 = (zeros >> kLanesPerRegister * source.base) & lanesOf(0);
    if (source.isNumber()) {
        if ((source.value & 0xff) == 0) inD0 |= 0b001;
        if ((source.value & 0xff00) == 0) inD0 |= 0b010;
        if (source.value >> 16 == 0) inD0 |= 0b100;
    }
    return inD0 << kLanesPerRegister * target;
}

}  // namespace

Lanes zerosAfter(const Step& step, const StepEffects& effects, Lanes zerosBefore, Lanes liveAfter) {
    const Lanes untouched = zerosBefore & ~effects.writes;

    // Only moves and masks are followed. Any other step is taken to leave nothing zero that it writes.
    if (!step.target.isRegister() || (step.mnemonic != Move && step.mnemonic != And)) return untouched;

    // A mask makes zero what is zero in either operand.
    Lanes made = zerosOfSource(step.source, step.target.base, zerosBefore);
    if (step.mnemonic == And) made |= zerosBefore;
    made &= liveAfter;

    // A lane that was zero before a clear is zero after it, even if it is dead and the clear is dropped.
    if (step.clearsRegister()) made |= zerosBefore;
    return untouched | (made & lanesOf(step.target.base, step.size));
}

std::vector<Lanes> findZerosIn(const Routine& routine, const std::vector<std::vector<Lanes>>& liveAfter) {
    std::vector<Lanes> zerosIn(routine.blocks.size(), ~Lanes{0});
    std::vector<uint32_t> pending;
    for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
        if (!routine.isEntry(block)) continue;
        zerosIn[block] = 0;
        pending.push_back(block);
    }

    while (!pending.empty()) {
        const uint32_t number = pending.back();
        pending.pop_back();

        const Block& block = routine.blocks[number];
        Lanes zeros = zerosIn[number];
        for (size_t at = 0; at < block.steps.size(); ++at)
            zeros = zerosAfter(block.steps[at], effectsOf(routine, block.steps[at]), zeros, liveAfter[number][at]);

        // A block starts with all bits set, those of the flags too. Flags are never among the zeros that reach it, so
        // the first edge into a block always takes something back, and every reachable block is visited.
        for (const uint32_t next : block.successors) {
            if ((zerosIn[next] & ~zeros) == 0) continue;
            zerosIn[next] &= zeros;
            pending.push_back(next);
        }
    }
    return zerosIn;
}

}  // namespace poly8::m68k
