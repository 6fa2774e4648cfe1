// Basic induction variables, or counters: values that move by the same step on each trip round a loop. Also the exit
// test that compares one with a limit, and the trip count that follows from it.
//
//     header:  phi = phi(start, next)
//              ...
//              next = phi + step
//              branch (next < limit) -> header, exit
#pragma once

#include <optional>

#include "backends/analysis/function/condition.hpp"
#include "backends/analysis/function/loops.hpp"

namespace poly8::analysis {

// `phi` is `start` on every way into the loop, and `next` on every way back to the header.
struct Induction {
    ValueId phi = ValueId::None;
    ValueId start = ValueId::None;
    ValueId next = ValueId::None;
    ValueId step = ValueId::None;   // defined outside the loop
    std::optional<int64_t> stride;  // the step as a signed number, if it is a constant
};

// Nothing unless `phi`, which may be any value, is a counter of this loop.
std::optional<Induction> inductionOf(const Function& function, const Loops& loops, const Loop& loop, ValueId phi);

// A branch that every trip passes, and that stays in the loop while `counter relation limit` holds.
struct CountedExit {
    Induction induction;
    BlockId block = BlockId::None;  // ends in the branch
    BlockId exit = BlockId::None;   // its successor outside the loop
    bool testsNext = false;         // the counter that it compares is `next`, not `phi`
    Relation relation = Relation::NotEqual;
    ValueId limit = ValueId::None;  // defined outside the loop
};

// Of several, the one nearest to the end of the loop.
std::optional<CountedExit> countedExit(const Function& function, const Dominators& dominators, const Loops& loops,
                                       const Loop& loop);

// How often the test runs, the last time included, if no other exit is taken. Nothing unless that is a constant.
std::optional<uint64_t> tripCountOf(const Function& function, const CountedExit& exit);

}  // namespace poly8::analysis
