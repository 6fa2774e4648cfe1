// Where a way into a block already settles the block's branch, that way gets a copy of the block without the branch.
// A way that brings a comparison for the branch to test gets a copy too, so that no bool is made.
#include "backends/opt/scalar/thread_jumps.hpp"

#include <algorithm>
#include <map>

#include "backends/ir/edit.hpp"
#include "backends/opt/rewrite/duplicator.hpp"
#include "backends/opt/scalar/edge_outcome.hpp"

namespace poly8::opt {
namespace {

constexpr int kLargestCopy = 4;      // bytes
constexpr int kLargestHotCopy = 20;  // in a loop, if bytes may be spent on speed
constexpr size_t kMostWaysIn = 32;
constexpr size_t kMostThreads = 48;  // in one round: each may give every value that passes by another phi

struct Thread {
    BlockId block;
    BlockId target;  // None keeps the branch
    std::vector<BlockId> sources;
};

bool bringsComparison(const Function& function, BlockId from, BlockId block) {
    const Instruction& branch = function[function.terminator(block)];
    const Instruction& test = function[branch.operands[0]];
    if (branch.op != Op::Branch || test.op != Op::Phi || test.block != block) return false;
    const Instruction& brought = function[incoming(function, branch.operands[0], from)];
    return has(brought.op, Compares) && brought.block == from && function[from].successors.size() == 1;
}

std::vector<Thread> findThreads(const Context& context, const Function& function) {
    const Dominators dominators(function);
    const Loops loops(function, dominators);
    std::optional<Ranges> ranges;
    std::vector<Thread> threads;
    // What is known on an edge may rest on the block that it leaves, so that block is not copied in the same round.
    std::vector<bool> isCopied(function.blocks.size());
    for (const BlockId block : dominators.order()) {
        if (threads.size() >= kMostThreads) break;
        const std::vector<BlockId>& sources = function[block].predecessors;
        if (function[block].successors.size() < 2 || sources.size() < 2 || sources.size() > kMostWaysIn) continue;
        const bool isHot = context.policy.mayGrow && loops.depth(block) != 0;
        const auto comesBack = [&](BlockId from) { return dominators.position(from) >= dominators.position(block); };
        if (sizeWithoutTest(context.policy, function, block) > (isHot ? kLargestHotCopy : kLargestCopy) ||
            std::ranges::any_of(sources, comesBack))
            continue;
        if (!ranges) ranges.emplace(context.module, function, dominators, loops);
        std::map<BlockId, std::vector<BlockId>> byTarget;
        for (const BlockId from : sources) {
            if (isCopied[index(from)]) continue;
            if (const BlockId target = outcomeFrom(function, *ranges, from, block); target != BlockId::None)
                byTarget[target].push_back(from);
            else if (bringsComparison(function, from, block))
                threads.push_back({block, BlockId::None, {from}});
        }
        for (auto& [target, ways] : byTarget) threads.push_back({block, target, std::move(ways)});
        isCopied[index(block)] = !threads.empty() && threads.back().block == block;
    }
    return threads;
}

}  // namespace

bool threadJumps(const Context& context, Function& function) {
    Duplicator duplicator(function);
    for (const Thread& thread : findThreads(context, function)) {
        duplicator.duplicate(std::span(&thread.block, 1), thread.sources);
        if (thread.target != BlockId::None) makeJump(function, duplicator.copyOf(thread.block), thread.target);
    }
    return duplicator.finish();
}

}  // namespace poly8::opt
