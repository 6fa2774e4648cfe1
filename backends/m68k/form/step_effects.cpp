// A step's effects are the mentions in its operands, the flags that its mnemonic sets, and its Transfer.
//
// A lane is one of the three parts of a register (its low byte, the next byte, its upper word), or a group of flags. A
// mention is one use or definition of a register in a step. A Transfer records what a call or a return reads, gives and
// clobbers.
#include "backends/m68k/form/step_effects.hpp"

#include "backends/m68k/form/mentions.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

Lanes flagsReadBy(Condition condition) {
    switch (condition) {
        case Condition::T:
        case Condition::F: return 0;
        case Condition::Eq:
        case Condition::Ne:
        case Condition::Pl:
        case Condition::Mi: return kZeroAndSign;
        default: return kZeroAndSign | kCarryAndOverflow;
    }
}

// A step that sets any flag counts as setting all. Moves really keep X, but no step relies on that: X is read only by a
// callee that takes a carry, and the move to ccr before that call sets it.
Lanes flagsWrittenBy(const Step& step) {
    if (step.target.kind == Kind::Ccr) return kFlags;
    if (step.source.kind == Kind::Ccr) return 0;

    // The CPU sets no flags when it changes an address register.
    if (step.target.inAddressRegister() && step.mnemonic != Cmp) return 0;
    return hasTrait(step.mnemonic, KeepsFlags) ? 0 : kFlags;
}

Lanes lanesOfList(const Place& place) {
    return place.kind == Kind::List ? lanesOfSet(static_cast<RegisterSet>(place.value)) : 0;
}

}  // namespace

StepEffects effectsOf(const Routine& routine, const Step& step) {
    StepEffects effects{.reads = flagsReadBy(step.condition) | lanesOfList(step.source),
                        .writes = flagsWrittenBy(step) | lanesOfList(step.target),
                        .writesMemory = step.target.isMemory() && accessOfTarget(step).writes};
    if (step.source.kind == Kind::Ccr) effects.reads |= kFlags;

    forEachMention(routine, step, [&](const Mention& mention) {
        if (mention.read != Size::None) effects.reads |= lanesOf(mention.number, mention.read);
        if (mention.written == Size::None) return;

        // A word that goes into an address register is sign-extended over all of it.
        effects.writes |= lanesOf(mention.number, isAddressRegister(mention.number) ? Size::Long : mention.written);
    });

    if (step.transfer != kNone) {
        const Transfer& transfer = routine.transfers[step.transfer];
        effects.reads |= transfer.reads;
        effects.writes |= transfer.gives | lanesOfSet(transfer.clobbers);

        // A callee may store anywhere. This also gives every call a side effect, so that none is removed.
        effects.writesMemory = true;
    }

    // The stack pointer is live everywhere, though no step may show it.
    const bool movesStack = (effects.writes & lanesOf(kStackPointer)) != 0;
    effects.hasSideEffect =
        effects.writesMemory || step.isVolatile() || movesStack || hasTrait(step.mnemonic, EndsBlock);
    return effects;
}

std::vector<Lanes> findLiveOut(const Routine& routine) {
    // Each block is summed up as one step, which reads what the block reads before writing it.
    std::vector<StepEffects> summaries(routine.blocks.size());
    std::vector<uint32_t> pending;
    for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
        for (const Step& step : routine.blocks[block].steps) {
            const StepEffects effects = effectsOf(routine, step);
            summaries[block].reads |= effects.reads & ~summaries[block].writes;
            summaries[block].writes |= effects.writes;
        }
        pending.push_back(block);
    }

    // All lanes fit one word, so plain iteration to a fixed point treats them all at once.
    const auto predecessors = routine.predecessors();
    std::vector<Lanes> live(routine.blocks.size());
    while (!pending.empty()) {
        const uint32_t block = pending.back();
        pending.pop_back();
        const Lanes atStart = summaries[block].liveBefore(live[block]);
        for (const uint32_t earlier : predecessors[block]) {
            if ((atStart & ~live[earlier]) == 0) continue;
            live[earlier] |= atStart;
            pending.push_back(earlier);
        }
    }
    return live;
}

std::vector<Lanes> liveAfterSteps(const Routine& routine, const Block& block, Lanes liveOut) {
    std::vector<Lanes> after(block.steps.size());
    Lanes live = liveOut;
    for (size_t at = block.steps.size(); at-- > 0;) {
        after[at] = live;
        live = effectsOf(routine, block.steps[at]).liveBefore(live);
    }
    return after;
}

RegisterSet clobbersOf(const Routine& routine) {
    Lanes written = 0;
    for (const Block& block : routine.blocks)
        for (const Step& step : block.steps) written |= effectsOf(routine, step).writes;
    return registersIn(written) & kAllRegisters;
}

}  // namespace poly8::m68k
