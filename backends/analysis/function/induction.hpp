// Counters: values that move by the same step on each trip round a loop, and the test that ends the loop by one.
#pragma once

#include <optional>

#include "backends/analysis/function/condition.hpp"
#include "backends/analysis/function/loops.hpp"

namespace poly8::analysis {

// phi = start on entry, and next = phi + step on every way back.
struct Induction {
    ValueId phi = ValueId::None;
    ValueId start = ValueId::None;
    ValueId next = ValueId::None;
    ValueId step = ValueId::None;   // defined outside the loop
    std::optional<int64_t> stride;  // the step, signed, if it is a constant
};

std::optional<Induction> inductionOf(const Function& function, const Loops& loops, const Loop& loop, ValueId phi);

// A branch that every trip passes, and that stays in the loop while `counter relation limit`.
struct CountedExit {
    Induction induction;
    BlockId block = BlockId::None;
    BlockId exit = BlockId::None;
    bool testsNext = false;  // the counter is `next`, not `phi`
    Relation relation = Relation::NotEqual;
    ValueId limit = ValueId::None;  // defined outside the loop
};

// Of several, the one nearest to the end of the loop.
std::optional<CountedExit> countedExit(const Function& function, const Dominators& dominators, const Loops& loops,
                                       const Loop& loop);

// How often the test runs, if that is a constant.
std::optional<uint64_t> tripCountOf(const Function& function, const CountedExit& exit);

}  // namespace poly8::analysis
