// Which registers a step reads and writes, and how far.
#include "backends/m68k/routine.hpp"

#include <algorithm>

namespace poly8::m68k {
namespace {

using enum Mnemonic;

void addAddress(Mentions& mentions, const Place& place) {
    if (!place.isMemory() || place.kind == Kind::Absolute) return;
    mentions.items[mentions.count++] = {.number = place.base,
                                        .read = Size::Long,
                                        .written = place.steps() ? Size::Long : Size::None,
                                        .inAddress = true};
    if (place.kind == Kind::Indexed)
        mentions.items[mentions.count++] = {
            .number = place.index, .read = place.longIndex ? Size::Long : Size::Word, .inAddress = true};
}

Mention targetOf(const Step& step) {
    const Access access = accessOfTarget(step);
    Mention mention{.number = step.target.base,
                    .read = access.reads ? step.size : Size::None,
                    .written = access.writes ? step.size : Size::None,
                    .replaces = !access.reads && !step.keepsUpper};
    switch (step.mnemonic) {
        case Adda:
        case Suba:
        case Divs:
        case Divu: mention.read = Size::Long; [[fallthrough]];
        case Movea:
        case Muls:
        case Mulu: mention.written = Size::Long; break;
        case Ext: mention.read = step.size == Size::Long ? Size::Word : Size::Byte; break;
        default: break;
    }
    return mention;
}

}  // namespace

Lanes lanesOfSet(RegisterSet set) {
    Lanes lanes = 0;
    for (Register number = 0; number < kFirstVirtual; ++number)
        if ((set & setOf(number)) != 0) lanes |= lanesOf(number);
    return lanes;
}

RegisterSet registersIn(Lanes lanes) {
    RegisterSet set = 0;
    for (Register number = 0; number < kFirstVirtual; ++number)
        if ((lanes & lanesOf(number)) != 0) set |= setOf(number);
    return set;
}

bool Routine::contains(uint32_t loop, uint32_t block) const {
    uint32_t inner = blocks[block].loop;
    while (inner != kNone && inner > loop) inner = loops[inner].parent;
    return inner == loop;
}

std::vector<std::vector<uint32_t>> Routine::predecessors() const {
    std::vector<std::vector<uint32_t>> found(blocks.size());
    for (uint32_t block = 0; block < blocks.size(); ++block)
        for (const uint32_t next : blocks[block].successors)
            if (found[next].empty() || found[next].back() != block) found[next].push_back(block);
    return found;
}

Access accessOfTarget(const Step& step) {
    if (step.source.kind != Kind::None) return accessOfSecond(step.mnemonic);
    if (step.mnemonic == Jmp && step.target.isRegister()) return {.reads = true, .writes = true};
    return accessOfFirst(step.mnemonic, false);
}

Step idealised(Step step) {
    const bool makesAddress =
        step.mnemonic == Lea || step.mnemonic == Adda || step.mnemonic == Suba || step.mnemonic == Movea;
    for (Place* place : {&step.source, &step.target}) {
        const bool isTarget = place == &step.target;
        if (isVirtual(place->base))
            place->base = place->isMemory() || (isTarget && makesAddress) ? kA0 + 1 : isTarget ? 1 : 2;
        if (isVirtual(place->index)) place->index = 3;
    }
    return step;
}

Mentions mentionsOf(const Step& step) {
    Mentions mentions;
    if (step.source.isRegister()) {
        const bool counts =
            step.mnemonic == Asr || step.mnemonic == Lsl || step.mnemonic == Lsr || step.mnemonic == Btst;
        mentions.items[mentions.count++] = {.number = step.source.base, .read = counts ? Size::Byte : step.size};
    }
    addAddress(mentions, step.source);
    if (step.target.isRegister()) mentions.items[mentions.count++] = targetOf(step);
    addAddress(mentions, step.target);
    return mentions;
}

}  // namespace poly8::m68k
