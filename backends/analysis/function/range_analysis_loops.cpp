// The part of the range analysis for the phis of a loop's header. Such a phi depends on itself, so the union of its
// operands says little. These rules look at how the value changes from trip to trip. Each gives a range that is true by
// itself, or the full range if it does not apply, and the caller intersects them.
//
// at() gives a value's range in a block, with what the branches before it show, and onEdge() also with the branch at
// its end. A *fact* is such a branch's comparison, which holds in the blocks that the branch's target dominates. A
// Range has unsigned bounds, signed bounds, and masks of the bits that are known to be `zeros` or `ones`.
//
// A counter (Induction) is a header's `phi`, which is `start` on entry and moves by `stride` on each trip. A
// CountedExit is a branch that every trip passes, and that stays in the loop while `counter relation limit` holds. It
// compares the stepped value if `testsNext`, and otherwise the phi. Below and Above are the unsigned relations, and
// Less and Greater the signed ones. Range::between() wraps its bounds to the type.
#include <algorithm>
#include <bit>
#include <cstdlib>

#include "backends/analysis/function/induction.hpp"
#include "backends/analysis/function/range_analysis.hpp"

namespace poly8::analysis {
namespace {

// The most phis and additions that one accumulator may consist of, which bounds the search. A larger one gets no range.
constexpr size_t kLargestAccumulator = 12;

// What the additions to an accumulator may do to it, all taken together.
struct Drift {
    bool rises = false;
    bool falls = false;
    bool wraps = false;         // as an unsigned number
    int untouchedLowBits = 32;  // these are zero in every step

    // Notes `before + step`. The step is read as signed, because x - 1 is x + $ff in the IR.
    void add(const Range& before, const Range& step, int64_t largestValue) {
        rises |= step.signedMax > 0;
        falls |= step.signedMin < 0;
        wraps |= before.max + step.signedMax > largestValue || before.min + step.signedMin < 0;
        untouchedLowBits = std::min(untouchedLowBits, std::countr_one(step.zeros));
    }

    // Where a value that starts in `initial` can get to.
    Range from(const Range& initial, const Range& full) const {
        if (!rises && !falls) return initial;

        // It keeps its bound on a side towards which it never moves, unless it can wrap round to there.
        const int64_t least = falls ? 0 : initial.min;
        const int64_t most = rises ? full.max : initial.max;
        Range range = wraps ? full : Range::between(full.type, least, most);

        // Wrapping does not disturb the low bits.
        const auto untouched = static_cast<uint32_t>((uint64_t{1} << untouchedLowBits) - 1);
        range.zeros |= initial.zeros & untouched;
        range.ones |= initial.ones & untouched;
        return range;
    }
};

}  // namespace

// An accumulator is a variable that the loop only adds to, on any paths and by any amounts, or sets anew. In SSA form
// it is a web of phis and additions. Every value in the web is one that came from outside it, plus some of the steps:
//
//     p = 100;  while ... { if c { p += 2 } }      p is even, and at least 100 if the addition cannot wrap
Range Ranges::ofAccumulator(ValueId phi) const {
    const Range full = Range::full(function[phi].type);
    std::vector<ValueId> web{phi};
    std::optional<Range> initial;  // the union of the values from outside the web
    Drift drift;

    // Only what the header dominates can be part of a cycle through the phi.
    const auto belongsToWeb = [&](const Instruction& source) {
        const bool isPhiOrSum = source.op == Op::Phi || source.op == Op::Add;
        return isPhiOrSum && dominators.dominates(function[phi].block, source.block);
    };

    // A source outside the web is a value that the accumulator may start from, and adds its `range` to those. One
    // inside is looked at in its turn. A web that has grown one past the limit stops growing, and the loop below gives
    // up on it.
    const auto follow = [&](ValueId source, const Range& range) {
        if (!belongsToWeb(function[source]))
            initial = initial ? either(*initial, range) : range;
        else if (web.size() <= kLargestAccumulator && std::ranges::find(web, source) == web.end())
            web.push_back(source);
    };

    for (size_t next = 0; next < web.size(); ++next) {
        if (web.size() > kLargestAccumulator) return full;

        const Instruction& member = function[web[next]];
        if (member.op == Op::Phi) {
            for (size_t edge = 0; edge < member.operands.size(); ++edge) {
                const BlockId from = function[member.block].predecessors[edge];
                follow(member.operands[edge], onEdge(member.operands[edge], from, member.block));
            }
        } else {
            // The second operand is taken for the step, as the simplifier puts constants there. The result is true
            // either way.
            const Range before = at(member.operands[0], member.block);
            follow(member.operands[0], before);
            drift.add(before, at(member.operands[1], member.block), full.max);
        }
    }
    return initial ? drift.from(*initial, full) : full;
}

// A counter moves by a constant stride on every trip.
Range Ranges::ofCounter(ValueId phi, const Loops& loops) const {
    const Loop& loop = loops[loops.loopOf(function[phi].block)];
    const Type type = function[phi].type;
    const std::optional<Induction> induction = inductionOf(function, loops, loop, phi);
    if (!induction || induction->stride.value_or(0) == 0) return Range::full(type);

    const int64_t stride = *induction->stride;

    // The header's immediate dominator is the last block that is sure to have run before the loop.
    const Range start = at(induction->start, dominators.parent(loop.header));

    // If the header runs at most n times, the counter makes at most n - 1 steps, whichever counter ends the loop. If it
    // travels as far as its type is wide, it may have any value.
    if (loop.tripCount) {
        const int64_t travel = stride * static_cast<int64_t>(*loop.tripCount - 1);
        if (std::abs(travel) >= static_cast<int64_t>(maskOf(type))) return Range::full(type);
        const Range offsets = Range::between(type, std::min<int64_t>(travel, 0), std::max<int64_t>(travel, 0));
        return apply(Op::Add, type, start, offsets);
    }

    // An exit test with < or > limits the counter through the facts of its branch. One with != does not, but a counter
    // that moves by one cannot step over the limit.
    const std::optional<CountedExit> exit = countedExit(function, dominators, loops, loop);
    const bool runsToLimit = exit && exit->induction.phi == phi && exit->relation == Relation::NotEqual;
    if (!runsToLimit || std::abs(stride) != 1) return Range::full(type);
    return ofCounterToLimit(*exit, start, loop, loops);
}

// The counter moves by one until it equals the limit. It stays between its start and the limit, provided that it starts
// on the near side. Otherwise it would wrap round to get there.
Range Ranges::ofCounterToLimit(const CountedExit& exit, const Range& start, const Loop& loop,
                               const Loops& loops) const {
    const Type type = function[exit.induction.phi].type;
    const int64_t stride = *exit.induction.stride;

    // `last` is the phi's value on the last trip. If the test follows the step, as in `do ... while (++i != n)`, the
    // phi stops one short of the limit, and so must start strictly before it.
    const Range limit = at(exit.limit, dominators.parent(loop.header));
    const Range last = exit.testsNext ? apply(Op::Add, type, limit, Range::exactly(type, -stride)) : limit;

    // Either the ranges show it, or a test before the loop does, as in `if i < n { do ... while (++i != n) }`. That
    // test is against the limit and not `last`, so it must be the strict one where the two differ.
    const auto startsOnNearSide = [&](Relation strictly, Relation orEqual) {
        if (analysis::decide(orEqual, start, last).value_or(false)) return true;
        return holdsOnEntry({exit.testsNext ? strictly : orEqual, exit.induction.start, exit.limit}, loop, loops);
    };

    // Bounds that cross are no interval in this order, so nothing is claimed.
    const auto interval = [&](int64_t least, int64_t most) {
        return least <= most ? Range::between(type, least, most) : Range::full(type);
    };

    // != has no sign, so either order will do.
    using enum Relation;
    if (stride > 0) {
        if (startsOnNearSide(Below, BelowOrEqual)) return interval(start.min, last.max);
        if (startsOnNearSide(Less, LessOrEqual)) return interval(start.signedMin, last.signedMax);
    } else {
        if (startsOnNearSide(Above, AboveOrEqual)) return interval(last.min, start.max);
        if (startsOnNearSide(Greater, GreaterOrEqual)) return interval(last.signedMin, start.signedMax);
    }
    return Range::full(type);
}

// Whether a condition on two invariant values is known to hold whenever the loop is entered.
bool Ranges::holdsOnEntry(const Condition& condition, const Loop& loop, const Loops& loops) const {
    if (decide(condition, loop.header).value_or(false)) return true;

    // A test that skips an empty loop may branch straight to the header. That leaves no fact, since the header has a
    // back edge too. With two predecessors, that edge is the only way in.
    const std::vector<BlockId>& predecessors = function[loop.header].predecessors;
    if (predecessors.size() != 2) return false;
    return std::ranges::any_of(predecessors, [&](BlockId from) {
        std::optional<Condition> tested = conditionOnEdge(function, from, loop.header);
        if (!tested || loops.contains(loop, from)) return false;

        if (tested->right == condition.left) tested = tested->mirror();
        const bool hasSameOperands = tested->left == condition.left && tested->right == condition.right;
        return hasSameOperands && implies(tested->relation, condition.relation).value_or(false);
    });
}

}  // namespace poly8::analysis
