// Fits counted loops to the 68000, on the IR. The aim is the CPU's own kind of loop:
//
//                                              lea table,a0; moveq #99,d1
//     for i in 0 to 99                   loop: add.w (a0)+,d0
//         sum += table[i]        ->            dbra d1,loop
//
// First, addresses that move with a counter become pointers (loop_pointers.cpp). The counter may then have no use left
// but to end the loop, and gives way to one that runs down to -1 (count_down.cpp). Both only put the IR in the right
// shape: (a0)+ and dbra themselves are formed after register allocation, in finish/combine.cpp.
//
// A latch is a block that goes back to a loop's header. The counted exit is a branch that every trip passes, and that
// compares a counter with an invariant limit. The pass is not run on a function that assembly may jump into.
#include <algorithm>

#include "backends/ir/edit.hpp"
#include "backends/m68k/passes.hpp"
#include "backends/m68k/prepare/loop_view.hpp"
#include "backends/opt/rewrite/blocks.hpp"
#include "backends/opt/simplify/dead_code.hpp"

namespace poly8::m68k {
namespace {

using ir::BlockId;

// Gives each loop one block that leads into it and nowhere else, for the code that starts its pointers and counter.
void addPreheaders(ir::Function& function, const analysis::Loops& loops) {
    for (const analysis::Loop& loop : loops.all()) {
        std::vector<BlockId> entries = function[loop.header].predecessors;
        std::erase_if(entries, [&](BlockId block) { return std::ranges::count(loop.latches, block) != 0; });

        const bool hasPreheader = entries.size() == 1 && function[entries[0]].successors.size() == 1;
        if (!hasPreheader) opt::splitPredecessors(function, loop.header, entries);
    }
}

// Null for a loop with several latches, where each would need its own increments.
std::optional<LoopView> viewOf(ir::Module& module, ir::Function& function, const LoopAnalyses& known,
                               const analysis::Loop& loop) {
    const std::vector<BlockId>& waysIn = function[loop.header].predecessors;
    if (waysIn.size() != 2 || loop.latches.size() != 1) return std::nullopt;

    const BlockId latch = loop.latches.front();
    const BlockId preheader = waysIn[0] == latch ? waysIn[1] : waysIn[0];
    if (function[preheader].successors.size() != 1) return std::nullopt;

    const auto exit = analysis::countedExit(function, known.dominators, known.loops, loop);
    return LoopView{module, function, known, loop, preheader, latch, exit};
}

}  // namespace

bool LoopView::runsToItsEnd() const {
    if (!exit) return false;

    const auto staysInside = [&](BlockId block) {
        return std::ranges::all_of(function[block].successors, [&](BlockId next) { return contains(next); });
    };
    return std::ranges::all_of(loop.blocks, [&](BlockId block) { return block == exit->block || staysInside(block); });
}

bool LoopView::startIs(analysis::Relation relation) const {
    return known.ranges.decide({relation, exit->induction.start, exit->limit}, preheader).value_or(false);
}

void LoopView::connect(ir::ValueId phi, ir::ValueId start, ir::ValueId next) const {
    function[phi].operands[ir::predecessorIndex(function, loop.header, preheader)] = start;
    function[phi].operands[ir::predecessorIndex(function, loop.header, latch)] = next;
}

void rewriteLoops(ir::Module& module, ir::Function& function) {
    const analysis::Loops loops(function, analysis::Dominators(function));
    if (loops.all().empty()) return;
    addPreheaders(function, loops);

    // The old address arithmetic must be removed before the second rewrite asks what still uses a counter. The policy
    // is there only because the optimizer's passes take one.
    const opt::Policy policy(module, opt::Growth::None);
    for (const auto rewrite : {makePointers, countDown}) {
        const LoopAnalyses known(module, function);
        for (const analysis::Loop& loop : known.loops.all())
            if (const std::optional<LoopView> view = viewOf(module, function, known, loop)) rewrite(*view);
        opt::removeDeadCode({module, policy}, function);
    }
}

}  // namespace poly8::m68k
