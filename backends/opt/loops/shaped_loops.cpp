#include "backends/opt/loops/shaped_loops.hpp"

#include <algorithm>

#include "backends/opt/rewrite/cursor.hpp"

namespace poly8::opt {
namespace {

constexpr size_t kMostWriters = 96;

Dominators shape(Function& function) {
    Dominators dominators(function);
    bool changed = false;
    for (const BlockId block : dominators.order()) {
        if (function[block].predecessors.size() < 2) continue;
        std::vector<BlockId> entries;
        std::vector<BlockId> latches;
        for (const BlockId from : function[block].predecessors)
            (dominators.dominates(block, from) ? latches : entries).push_back(from);
        if (latches.empty()) continue;
        const bool needsPreheader = entries.size() > 1 || function[entries[0]].successors.size() > 1;
        if (needsPreheader) splitPredecessors(function, block, entries);
        if (latches.size() > 1) splitPredecessors(function, block, latches);
        changed |= needsPreheader || latches.size() > 1;
    }
    return changed ? Dominators(function) : dominators;
}

}  // namespace

ShapedLoops::ShapedLoops(const Module& module, Function& function)
    : dominators(shape(function)),
      loops(function, dominators),
      module(module),
      function(function),
      runs(blockFrequencies(function, dominators, loops)) {}

const Ranges& ShapedLoops::ranges() const {
    if (!knownRanges) knownRanges.emplace(module, function, dominators, loops);
    return *knownRanges;
}

LoopWrites::LoopWrites(const Function& function, const Loop& loop) {
    for (const BlockId block : loop.blocks)
        for (const ValueId id : function[block].code) {
            if (!has(function[id].op, WritesMemory | Calls)) continue;
            tooMany = writers.size() == kMostWriters;
            if (tooMany) return;
            writers.push_back(id);
        }
}

bool LoopWrites::mayChange(const Context& context, const Function& function, const Instruction& access) const {
    return tooMany || !context.isPrivate(access) ||
           std::ranges::any_of(writers, [&](ValueId id) { return context.mayWrite(function, function[id], access); });
}

}  // namespace poly8::opt
