// The registers and flags fit in one word, and the lines have no blocks. So liveness is found by walking all lines
// backwards, with a set at each label for the branches that go there, until no such set changes.
#include "backends/mos6502/forms/line_liveness.hpp"

#include <algorithm>

namespace poly8::mos6502 {
namespace {

size_t labelCount(const Lines& lines) {
    uint32_t count = 0;
    for (const Line& line : lines)
        if (line.label != kNoLabel) count = std::max(count, line.label + 1);
    return count;
}

}  // namespace

isa::Effects effectsOf(const Line& line) {
    // The program's own assembly is not looked into.
    if (isAssembly(line)) return {.reads = kRegistersAndFlags, .writes = kRegistersAndFlags | isa::kMemory};
    if (line.role != Role::Instruction) return {};

    // The entries of a table are not followed, so anything may be needed there.
    if (line.isComputedJump) return {.reads = kRegistersAndFlags};

    // `passes` is the arguments or results that the code at the other end reads. A register that a callee only may
    // change counts as written, since the selector keeps nothing in it across the call.
    isa::Effects effects = isa::effects(line.mnemonic, line.mode);
    effects.reads |= line.passes;
    if (line.is(Mnemonic::Jsr)) effects.writes |= line.clobbers | isa::kFlags | isa::kMemory;
    return effects;
}

std::vector<uint32_t> findLabels(const Lines& lines) {
    std::vector<uint32_t> positions(labelCount(lines));
    for (uint32_t at = 0; at < lines.size(); ++at)
        if (isLocalLabel(lines[at])) positions[lines[at].label] = at;
    return positions;
}

std::vector<uint32_t> countReferences(const Lines& lines) {
    std::vector<uint32_t> counts(labelCount(lines));
    for (const Line& line : lines)
        if (line.role != Role::Label && line.role != Role::Removed && line.label != kNoLabel) ++counts[line.label];
    return counts;
}

std::vector<isa::Resources> liveAfter(const Lines& lines) {
    std::vector<isa::Effects> effects(lines.size());
    std::ranges::transform(lines, effects.begin(), effectsOf);

    std::vector<isa::Resources> after(lines.size());
    std::vector<isa::Resources> liveAtLabel(labelCount(lines));
    for (bool changed = true; changed;) {
        changed = false;
        isa::Resources live = 0;
        for (size_t at = lines.size(); at-- > 0;) {
            const Line& line = lines[at];
            if (endsFlow(line)) live = 0;
            if (isBranch(line) || isLocalJump(line)) live |= liveAtLabel[line.label];
            after[at] = live;
            live = (live & ~effects[at].writes) | effects[at].reads;

            // A backward branch to this label was passed already, so it sees the new set only in another round.
            if (isLocalLabel(line) && liveAtLabel[line.label] != live) {
                liveAtLabel[line.label] = live;
                changed = true;
            }
        }
    }
    return after;
}

}  // namespace poly8::mos6502
