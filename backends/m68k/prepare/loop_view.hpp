// What the two loop rewrites know of one loop, and the rewrites themselves. loops.cpp runs them.
#pragma once

#include <optional>

#include "backends/analysis/function/induction.hpp"
#include "backends/analysis/function/range_analysis.hpp"
#include "backends/analysis/function/uses.hpp"
#include "backends/ir/module.hpp"

namespace poly8::m68k {

// Of a whole function. They are made once for each rewrite, and do not know the values that it adds. They stay true of
// the old values, since neither rewrite changes control flow or what a value holds.
struct LoopAnalyses {
    LoopAnalyses(const ir::Module& module, const ir::Function& function)
        : dominators(function),
          loops(function, dominators),
          ranges(module, function, dominators, loops),
          users(function) {}

    analysis::Dominators dominators;
    analysis::Loops loops;
    analysis::Ranges ranges;
    analysis::Uses users;
};

// A loop whose header has two predecessors: a preheader that goes nowhere else, and one latch.
struct LoopView {
    ir::Module& module;
    ir::Function& function;
    const LoopAnalyses& known;
    const analysis::Loop& loop;
    ir::BlockId preheader;
    ir::BlockId latch;
    std::optional<analysis::CountedExit> exit;  // the test of a counter that every trip passes, if there is one

    bool forSize() const { return module.settings.optimization == Optimization::Size; }
    bool contains(ir::BlockId block) const { return known.loops.contains(loop, block); }

    // Whether the counted exit is the only way out. A loop with others is mostly a search, which ends early.
    bool runsToItsEnd() const;

    // Whether `start relation limit` is known to hold for the counted exit, before the loop.
    bool startIs(analysis::Relation relation) const;

    // Gives a new phi of the header its operands.
    void connect(ir::ValueId phi, ir::ValueId start, ir::ValueId next) const;
};

void makePointers(const LoopView& view);  // loop_pointers.cpp
void countDown(const LoopView& view);     // count_down.cpp

}  // namespace poly8::m68k
