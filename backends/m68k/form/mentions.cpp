// Most steps read and write their operands at the step's size. This file lists the exceptions, and
// finds the liveness of virtual registers from the result.
//
// A step is one two-address instruction, `target = target OP source`, and a Place is one of its operands. A mention is
// one use or definition of a register in a step.
//
// A mention `kills` its register if nothing of the old value matters afterwards. A Move does so even if it writes only
// a byte, since the bytes above are then undefined; one with `keepsUpper` says that they belong to the value. GivesLong
// is the trait of word steps that write a whole register, such as mulu. CountsBits is that of shifts and btst, whose
// source is a count or a bit number, and so at most a byte.
#include "backends/m68k/form/mentions.hpp"

#include "support/graph/liveness.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

void addAddress(Mentions& mentions, const Place& place) {
    if (!place.isThroughRegister()) return;

    mentions.add({.number = place.base,
                  .read = Size::Long,
                  .written = place.movesPointer() ? Size::Long : Size::None,
                  .inAddress = true});
    if (place.kind == Kind::Indexed)
        mentions.add({.number = place.index, .read = place.longIndex ? Size::Long : Size::Word, .inAddress = true});
}

Mention mentionOfTarget(const Step& step) {
    const Access access = accessOfTarget(step);
    Mention mention{.number = step.target.base,
                    .read = access.reads ? step.size : Size::None,
                    .written = access.writes ? step.size : Size::None,
                    .kills = !access.reads && !step.keepsUpper};
    if (hasTrait(step.mnemonic, GivesLong)) mention.written = Size::Long;

    switch (step.mnemonic) {
        // Their size is that of the source. The target is a whole address, or a long dividend.
        case Adda:
        case Suba:
        case Divs:
        case Divu: mention.read = Size::Long; break;
        // Its size is that of the result.
        case Ext: mention.read = step.size == Size::Long ? Size::Word : Size::Byte; break;
        default: break;
    }
    return mention;
}

}  // namespace

Access accessOfTarget(const Step& step) {
    if (step.source.kind != Kind::None) return accessOfSecond(step.mnemonic);

    // A jump through a table scales its index in place.
    if (step.mnemonic == Jmp && step.target.isRegister()) return {.reads = true, .writes = true};
    return accessOfFirst(step.mnemonic, /*hasSecond=*/false);
}

Mentions mentionsOf(const Step& step) {
    Mentions mentions;
    if (step.source.isRegister())
        mentions.add(
            {.number = step.source.base, .read = hasTrait(step.mnemonic, CountsBits) ? Size::Byte : step.size});
    addAddress(mentions, step.source);

    if (step.target.isRegister()) mentions.add(mentionOfTarget(step));
    addAddress(mentions, step.target);
    return mentions;
}

std::vector<std::vector<Register>> findLiveIn(const Routine& routine) {
    // By register: the blocks that use it before they kill it, and the blocks that kill it.
    std::vector<std::vector<uint32_t>> users(routine.registerCount);
    std::vector<std::vector<uint32_t>> killers(routine.registerCount);
    for (uint32_t block = 0; block < routine.blocks.size(); ++block) {
        const auto isIn = [block](const std::vector<uint32_t>& list) { return !list.empty() && list.back() == block; };
        for (const Step& step : routine.blocks[block].steps) {
            // A step reads its operands before it writes its target.
            forEachMention(routine, step, [&](const Mention& mention) {
                if (!mention.kills && !isIn(killers[mention.number]) && !isIn(users[mention.number]))
                    users[mention.number].push_back(block);
            });
            forEachMention(routine, step, [&](const Mention& mention) {
                if (mention.kills && !isIn(killers[mention.number])) killers[mention.number].push_back(block);
            });
        }
    }

    // Each register in turn is traced back from its uses. `lastKilled` marks its killers without needing to be cleared.
    // Real registers are left out: before allocation they are never live between blocks.
    const auto predecessors = routine.predecessors();
    const auto predecessorsOf = [&](uint32_t block) -> const auto& { return predecessors[block]; };
    graph::LiveSets<Register> liveIn(routine.blocks.size());
    std::vector<Register> lastKilled(routine.blocks.size(), kNoRegister);  // by block
    for (Register number = kFirstVirtual; number < routine.registerCount; ++number) {
        for (const uint32_t block : killers[number]) lastKilled[block] = number;
        const auto isKilledIn = [&](uint32_t block) { return lastKilled[block] == number; };
        graph::traceLiveness(number, users[number], predecessorsOf, isKilledIn, liveIn);
    }
    return liveIn;
}

}  // namespace poly8::m68k
