#include "backends/mos6502/finish/line_liveness.hpp"

#include <algorithm>
#include <utility>

namespace poly8::mos6502 {
namespace {

constexpr isa::Resources kEverything = isa::kA | isa::kX | isa::kY | isa::kFlags;

size_t labelCount(const Lines& lines) {
    uint32_t count = 0;
    for (const Line& line : lines)
        if (line.label != kNoLabel) count = std::max(count, line.label + 1);
    return count;
}

}  // namespace

isa::Effects effectsOf(const Line& line) {
    if (line.role == Role::Assembly || line.role == Role::PastedAssembly)
        return {kEverything, kEverything | isa::kMemory};
    if (line.role != Role::Instruction) return {};
    if (line.isComputedJump) return {.reads = kEverything};
    isa::Effects effects = isa::effects(line.mnemonic, line.mode);
    effects.reads |= line.passes;
    if (line.is(Mnemonic::Jsr)) effects.writes |= line.clobbers | isa::kFlags | isa::kMemory;
    return effects;
}

std::vector<uint32_t> findLabels(const Lines& lines) {
    std::vector<uint32_t> positions(labelCount(lines));
    for (uint32_t at = 0; at < lines.size(); ++at)
        if (lines[at].role == Role::Label && lines[at].label != kNoLabel) positions[lines[at].label] = at;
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
    std::vector<isa::Resources> atLabel(labelCount(lines));
    for (bool changed = true; std::exchange(changed, false);) {
        isa::Resources live = 0;
        for (size_t at = lines.size(); at-- > 0;) {
            const Line& line = lines[at];
            if (endsFlow(line)) live = 0;
            if (isBranch(line) || isLocalJump(line)) live |= atLabel[line.label];
            after[at] = live;
            live = (live & ~effects[at].writes) | effects[at].reads;
            if (line.role == Role::Label && line.label != kNoLabel)
                changed |= std::exchange(atLabel[line.label], live) != live;
        }
    }
    return after;
}

uint32_t sizeOf(const Line& line) {
    if (line.role != Role::Instruction) return 0;
    const bool isData = line.mode == Mode::Absolute && !line.is(Mnemonic::Jsr) && !line.is(Mnemonic::Jmp);
    return isData && line.address.symbol != ir::SymbolId::None ? 2 : isa::instructionSize(line.mode);
}

}  // namespace poly8::mos6502
