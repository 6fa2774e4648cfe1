#include "backends/m68k/lanes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

Lanes flagsReadBy(Condition condition) {
    using enum Condition;
    if (condition == T || condition == F) return 0;
    return condition == Eq || condition == Ne || condition == Pl || condition == Mi ? kZeroAndSign
                                                                                    : kZeroAndSign | kCarryAndOverflow;
}

Lanes flagsWrittenBy(const Step& step) {
    if (step.target.kind == Kind::Ccr) return kFlags;
    if (step.source.kind == Kind::Ccr ||
        (step.mnemonic != Cmp && step.target.isRegister() && isAddressRegister(step.target.base)))
        return 0;
    switch (step.mnemonic) {
        case Bcc:
        case Bra:
        case Dbcc:
        case Scc:
        case Movem:
        case Pea:
        case Rts:
        case Nop: return 0;
        default: return kFlags;
    }
}

}  // namespace

Lanes lanesUsedBy(const Place& place) {
    return (place.base == kNoRegister ? 0 : lanesOf(place.base)) |
           (place.index == kNoRegister ? 0 : lanesOf(place.index));
}

Touch touchOf(const Routine& routine, const Step& step) {
    Touch touch{.reads = flagsReadBy(step.condition), .writes = flagsWrittenBy(step)};
    for (const Mention& mention : mentionsOf(step)) {
        if (mention.read != Size::None) touch.reads |= lanesOf(mention.number, mention.read);
        if (mention.written != Size::None)
            touch.writes |= lanesOf(mention.number, isAddressRegister(mention.number) ? Size::Long : mention.written);
    }
    if (step.source.kind == Kind::Ccr) touch.reads |= kFlags;
    if (step.source.kind == Kind::List) touch.reads |= lanesOfSet(static_cast<RegisterSet>(step.source.value));
    if (step.target.kind == Kind::List) touch.writes |= lanesOfSet(static_cast<RegisterSet>(step.target.value));
    touch.writesMemory = step.target.isMemory() && accessOfTarget(step).writes;
    if (step.transfer != kNone) {
        const Transfer& transfer = routine.transfers[step.transfer];
        touch.reads |= transfer.reads;
        touch.writes |= transfer.gives | lanesOfSet(transfer.clobbers);
        touch.writesMemory = true;
    }
    if (step.mnemonic == Rts)
        for (const Port& result : routine.results)
            if (result.place.isRegister()) touch.reads |= lanesOf(result.place.base, result.size);
    touch.isFixed = touch.writesMemory || step.isVolatile() || step.target.kind == Kind::None || step.mnemonic == Jmp ||
                    step.mnemonic == Dbcc || (touch.writes & lanesOf(kStackPointer)) != 0;
    return touch;
}

std::vector<Lanes> liveAtEnds(const Routine& routine) {
    std::vector<Touch> summaries(routine.blocks.size());
    std::vector<uint32_t> pending;
    for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
        for (const Step& step : routine.blocks[block].steps) {
            const Touch touch = touchOf(routine, step);
            summaries[block].reads |= touch.reads & ~summaries[block].writes;
            summaries[block].writes |= touch.writes;
        }
        pending.push_back(block);
    }
    const auto predecessors = routine.predecessors();
    std::vector<Lanes> live(routine.blocks.size());
    while (!pending.empty()) {
        const uint32_t block = pending.back();
        pending.pop_back();
        const Lanes atStart = summaries[block].before(live[block]);
        for (const uint32_t earlier : predecessors[block]) {
            if ((atStart & ~live[earlier]) == 0) continue;
            live[earlier] |= atStart;
            pending.push_back(earlier);
        }
    }
    return live;
}

std::vector<Lanes> liveAfterSteps(const Routine& routine, const Block& block, Lanes atEnd) {
    std::vector<Lanes> after(block.steps.size());
    for (size_t at = block.steps.size(); at-- > 0;) {
        after[at] = atEnd;
        atEnd = touchOf(routine, block.steps[at]).before(atEnd);
    }
    return after;
}

RegisterSet clobbersOf(const Routine& routine) {
    Lanes written = 0;
    for (const Block& block : routine.blocks)
        for (const Step& step : block.steps) written |= touchOf(routine, step).writes;
    return registersIn(written) & kAllRegisters;
}

}  // namespace poly8::m68k
