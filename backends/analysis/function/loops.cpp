#include "backends/analysis/function/loops.hpp"

#include <algorithm>
#include <utility>

#include "backends/analysis/function/induction.hpp"

namespace poly8::analysis {
namespace {

constexpr double kUnknownTrips = 12;
constexpr double kHighestFrequency = 1e12;
constexpr double kLowestFrequency = 1e-4;

bool isCold(const Function& function, BlockId block) {
    const Op op = function[function.terminator(block)].op;
    return op == Op::Trap || op == Op::Unreachable;
}

// The outermost loop that the edge leaves.
LoopId loopLeft(const Loops& loops, BlockId from, BlockId to) {
    LoopId left = LoopId::None;
    for (LoopId id = loops.loopOf(from); id != LoopId::None && !loops.contains(loops[id], to); id = loops[id].parent)
        left = id;
    return left;
}

}  // namespace

Loops::Loops(const Function& function, const Dominators& dominators) : homes(function.blocks.size(), LoopId::None) {
    for (const BlockId block : dominators.order()) {
        Loop loop{.id = static_cast<LoopId>(loops.size()), .header = block};
        for (const BlockId from : function[block].predecessors)
            if (dominators.dominates(block, from)) loop.latches.push_back(from);
        if (!loop.latches.empty()) loops.push_back(std::move(loop));
    }
    std::vector<LoopId> outermost(loops.size());
    for (size_t at = loops.size(); at-- > 0;) findBody(function, dominators, loops[at], outermost);
    for (Loop& loop : loops)
        if (loop.parent != LoopId::None) loop.depth = (*this)[loop.parent].depth + 1;
    for (const BlockId block : dominators.order())
        for (LoopId id = loopOf(block); id != LoopId::None; id = (*this)[id].parent)
            loops[index(id)].blocks.push_back(block);
    for (Loop& loop : loops)
        if (const std::optional<CountedExit> exit = countedExit(function, dominators, *this, loop))
            loop.tripCount = tripCountOf(function, *exit);
}

// Walks back from the latches. Inner loops are known already, and are crossed in one step.
void Loops::findBody(const Function& function, const Dominators& dominators, Loop& loop,
                     std::vector<LoopId>& outermost) {
    homes[index(loop.header)] = outermost[index(loop.id)] = loop.id;
    for (std::vector<BlockId> pending = loop.latches; !pending.empty();) {
        BlockId block = pending.back();
        pending.pop_back();
        if (!dominators.dominates(loop.header, block)) continue;
        if (LoopId inner = loopOf(block); inner == LoopId::None) {
            homes[index(block)] = loop.id;
        } else {
            while (outermost[index(inner)] != inner) inner = outermost[index(inner)];
            outermost[index(loopOf(block))] = outermost[index(inner)] = loop.id;
            if (inner == loop.id) continue;
            loops[index(inner)].parent = loop.id;
            loop.innermost = false;
            block = (*this)[inner].header;
        }
        pending.insert(pending.end(), function[block].predecessors.begin(), function[block].predecessors.end());
    }
}

bool Loops::contains(const Loop& loop, BlockId block) const {
    LoopId id = loopOf(block);
    while (id != LoopId::None && (*this)[id].depth > loop.depth) id = (*this)[id].parent;
    return id == loop.id;
}

// A branch that stays in its loop shares its block's runs evenly. What enters a loop is shared among its exits.
std::vector<double> blockFrequencies(const Function& function, const Dominators& dominators, const Loops& loops) {
    std::vector<double> runs(function.blocks.size());
    std::vector<double> entries(loops.all().size());
    std::vector<uint32_t> exits(loops.all().size());
    for (const BlockId block : dominators.order())
        for (const BlockId next : function[block].successors)
            if (const LoopId left = loopLeft(loops, block, next); left != LoopId::None && !isCold(function, next))
                ++exits[index(left)];
    for (const BlockId block : dominators.order()) {
        double& here = runs[index(block)];
        if (dominators.parent(block) == BlockId::None) here = std::max(here, 1.0);
        here = std::max(here, kLowestFrequency);
        if (loops.isHeader(block)) {
            const Loop& loop = loops[loops.loopOf(block)];
            entries[index(loop.id)] = here;
            double trips = loop.tripCount ? static_cast<double>(*loop.tripCount) : kUnknownTrips;
            if (exits[index(loop.id)] > 1) trips = std::min(trips, 2 * kUnknownTrips);
            here = std::min(here * trips, kHighestFrequency);
        }
        const std::vector<BlockId>& targets = function[block].successors;
        const auto ways = static_cast<double>(std::ranges::count_if(targets, [&](BlockId next) {
            return loopLeft(loops, block, next) == LoopId::None && !isCold(function, next);
        }));
        for (const BlockId next : targets) {
            if (dominators.position(next) <= dominators.position(block)) continue;
            const LoopId left = loopLeft(loops, block, next);
            if (isCold(function, next))
                runs[index(next)] += targets.size() == 1 ? here : 0;
            else
                runs[index(next)] += left == LoopId::None ? here / ways : entries[index(left)] / exits[index(left)];
        }
    }
    return runs;
}

}  // namespace poly8::analysis
