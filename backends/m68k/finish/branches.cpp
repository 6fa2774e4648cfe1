// Tidies control flow once copies have gone: jumps to jumps, blocks that follow only one other, and for size the
// steps that several blocks end in.
#include <algorithm>
#include <utility>

#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using enum Mnemonic;

constexpr int kLongestJumpChain = 16;
constexpr size_t kMostTailsCompared = 24;  // for one block; further ones keep their own steps

bool isBareJump(const Block& block) {
    return block.steps.size() == 1 && block.steps[0].mnemonic == Bra && !block.anchored;
}

void skipJumps(Routine& routine) {
    for (Block& block : routine.blocks) {
        for (uint32_t& next : block.successors)
            for (int hops = 0; hops < kLongestJumpChain && isBareJump(routine.blocks[next]); ++hops)
                next = routine.blocks[next].successors[0];
        if (block.steps.empty() || block.steps.back().mnemonic != Bcc || block.successors[0] != block.successors[1])
            continue;
        block.steps.back() = {.mnemonic = Bra, .span = block.steps.back().span};
        block.successors.pop_back();
    }
}

void removeUnreachable(Routine& routine) {
    std::vector<uint32_t> pending;
    for (uint32_t block = 0; block < routine.blocks.size(); ++block)
        if (block == 0 || routine.blocks[block].anchored) pending.push_back(block);
    std::vector<bool> reached(routine.blocks.size());
    while (!pending.empty()) {
        const uint32_t block = pending.back();
        pending.pop_back();
        if (reached[block]) continue;
        reached[block] = true;
        pending.insert(pending.end(), routine.blocks[block].successors.begin(), routine.blocks[block].successors.end());
    }
    for (uint32_t block = 0; block < routine.blocks.size(); ++block)
        if (!reached[block]) routine.blocks[block] = {};
}

void joinBlocks(Routine& routine) {
    const auto predecessors = routine.predecessors();
    for (uint32_t number = 0; number < routine.blocks.size(); ++number) {
        Block& block = routine.blocks[number];
        while (!block.steps.empty() && block.steps.back().mnemonic == Bra) {
            const uint32_t next = block.successors[0];
            if (next == number || next == 0 || predecessors[next].size() != 1) break;
            const Block absorbed = std::exchange(routine.blocks[next], {});
            block.steps.pop_back();
            block.steps.insert(block.steps.end(), absorbed.steps.begin(), absorbed.steps.end());
            block.successors = absorbed.successors;
        }
    }
}

bool isSame(const Routine& routine, const Step& first, const Step& second) {
    if (std::tie(first.mnemonic, first.size, first.source, first.target, first.condition) !=
        std::tie(second.mnemonic, second.size, second.source, second.target, second.condition))
        return false;
    if (first.transfer == kNone || second.transfer == kNone) return first.transfer == second.transfer;
    const Transfer& one = routine.transfers[first.transfer];
    const Transfer& other = routine.transfers[second.transfer];
    return one.assembly.empty() && std::tie(one.assembly, one.reads, one.gives, one.clobbers) ==
                                       std::tie(other.assembly, other.reads, other.gives, other.clobbers);
}

// Both then jump to one copy of the steps that they end in, if that is shorter.
bool shareTail(Routine& routine, uint32_t first, uint32_t second) {
    const std::vector<Step>& one = routine.blocks[first].steps;
    const std::vector<Step>& other = routine.blocks[second].steps;
    size_t count = 0;
    uint32_t bytes = 0;
    for (; count < std::min(one.size(), other.size()) &&
           isSame(routine, one[one.size() - 1 - count], other[other.size() - 1 - count]);
         ++count)
        bytes += priceOf(one[one.size() - 1 - count]).value_or(Price{}).bytes;
    const bool isWhole = count == one.size() || count == other.size();
    if (count == 0 ||
        (bytes <= 2 && !(isWhole && one.back().mnemonic == Rts && count == one.size() && count == other.size())))
        return false;
    Block tail = routine.blocks[first];
    tail.steps.erase(tail.steps.begin(), tail.steps.end() - static_cast<ptrdiff_t>(count));
    for (const uint32_t number : {first, second}) {
        Block& block = routine.blocks[number];
        block.steps.resize(block.steps.size() - count);
        block.steps.push_back({.mnemonic = Bra, .span = tail.steps[0].span});
        block.successors = {static_cast<uint32_t>(routine.blocks.size())};
    }
    routine.blocks.push_back(std::move(tail));
    return true;
}

}  // namespace

void simplifyBranches(Routine& routine) {
    skipJumps(routine);
    removeUnreachable(routine);
    if (!routine.pinned) joinBlocks(routine);
}

void mergeTails(Routine& routine) {
    std::map<std::vector<uint32_t>, std::vector<uint32_t>> bySuccessors;
    const size_t count = routine.blocks.size();
    for (uint32_t block = 0; block < count; ++block) {
        if (routine.blocks[block].steps.empty()) continue;
        std::vector<uint32_t>& alike = bySuccessors[routine.blocks[block].successors];
        const auto partner =
            std::ranges::find_if(alike, [&](uint32_t other) { return shareTail(routine, other, block); });
        if (partner != alike.end())
            *partner = static_cast<uint32_t>(routine.blocks.size() - 1);
        else if (alike.size() < kMostTailsCompared)
            alike.push_back(block);
    }
}

}  // namespace poly8::m68k
