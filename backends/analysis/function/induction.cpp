// Finds a loop's counters, the test that ends it, and its number of trips. A counter (Induction) has this pattern:
//
//     header:  phi = phi(start, next)         `start` comes from outside the loop
//              next = phi + step              `step` is invariant. If it is a constant, `stride` is its signed value
//
// A CountedExit is a branch that every trip passes, and that stays in the loop while `counter relation limit` holds. It
// compares `next` if `testsNext`, and otherwise the phi. The trip count is how often that test runs.
//
// Only Add is matched, because the simplifier turns the subtraction of a constant into an addition. Counters wrap at
// their width, and trip counts allow for that. Constants stand in no block, and so are outside every loop.
#include "backends/analysis/function/induction.hpp"

#include <algorithm>
#include <cstdlib>

namespace poly8::analysis {
namespace {

// The counter of which `value` is the `phi` or the `next`.
std::optional<Induction> inductionBehind(const Function& function, const Loops& loops, const Loop& loop,
                                         ValueId value) {
    if (function[value].op != Op::Add) return inductionOf(function, loops, loop, value);

    for (const ValueId term : function[value].operands) {
        const std::optional<Induction> induction = inductionOf(function, loops, loop, term);
        if (induction && induction->next == value) return induction;
    }
    return std::nullopt;
}

// The counted exit at the end of `block`, if it has one.
std::optional<CountedExit> exitAt(const Function& function, const Loops& loops, const Loop& loop, BlockId block) {
    // It must be a two-way branch of this loop itself. In an inner loop, the test would run many times on one trip.
    const std::vector<BlockId>& targets = function[block].successors;
    if (targets.size() != 2 || loops.loopOf(block) != loop.id) return std::nullopt;

    const bool firstStays = loops.contains(loop, targets[0]);
    if (firstStays == loops.contains(loop, targets[1])) return std::nullopt;
    const BlockId inside = targets[firstStays ? 0 : 1];
    const BlockId outside = targets[firstStays ? 1 : 0];

    // Bring the comparison to the form `counter relation limit`, with an invariant limit. A right side of None is a
    // branch on a plain value and not on a comparison, which has no limit for CountedExit to name.
    std::optional<Condition> stays = conditionOnEdge(function, block, inside);
    if (!stays || stays->right == ValueId::None) return std::nullopt;
    const auto isInvariant = [&](ValueId value) { return !loops.contains(loop, function[value].block); };
    if (!isInvariant(stays->right)) stays = stays->mirror();
    if (!isInvariant(stays->right)) return std::nullopt;

    const std::optional<Induction> induction = inductionBehind(function, loops, loop, stays->left);
    if (!induction) return std::nullopt;
    return CountedExit{.induction = *induction,
                       .block = block,
                       .exit = outside,
                       .testsNext = stays->left != induction->phi,
                       .relation = stays->relation,
                       .limit = stays->right};
}

// The values that an exit test sees: first, first + stride and so on, as bit patterns that wrap at `mask`.
struct Progression {
    int64_t first;
    int64_t stride;
    int64_t mask;
};

// For `while counter != limit`, where the counter may wrap on its way. The last test is the one that fails, hence the +
// 1. A counter that steps over the limit may meet it after wrapping, which is not worked out.
std::optional<uint64_t> testsUntilEqual(const Progression& counter, int64_t limit) {
    const int64_t distance = (counter.stride > 0 ? limit - counter.first : counter.first - limit) & counter.mask;
    if (distance % counter.stride != 0) return std::nullopt;  // it steps over the limit
    return distance / std::abs(counter.stride) + 1;
}

// For `while counter < limit` and the other orders, where the counter moves towards the limit.
std::optional<uint64_t> testsUntilPast(const Progression& counter, Relation relation, int64_t limit) {
    // Bring every case to an unsigned count upwards, while the counter is below `end`. Flipping the sign bit turns the
    // signed order into the unsigned one, and flipping all bits reverses the order.
    const int64_t signBit = counter.mask / 2 + 1;
    const int64_t flip = (isSigned(relation) ? signBit : 0) ^ (counter.stride < 0 ? counter.mask : 0);
    const int64_t first = counter.first ^ flip;
    const int64_t end = (limit ^ flip) + (isStrict(relation) ? 0 : 1);
    const int64_t step = std::abs(counter.stride);

    // `passes` is the number of tests that hold. If the value that should fail the next has wrapped round, it passes
    // instead, and the loop goes on, as `i <= 255` does for a byte.
    const int64_t passes = std::max<int64_t>(0, (end - first + step - 1) / step);
    if (first + passes * step > counter.mask) return std::nullopt;
    return passes + 1;
}

}  // namespace

std::optional<Induction> inductionOf(const Function& function, const Loops& loops, const Loop& loop, ValueId phi) {
    const Instruction& merge = function[phi];
    if (merge.op != Op::Phi || merge.block != loop.header || !isInteger(merge.type)) return std::nullopt;

    // All edges from outside must bring one value, and all back edges another.
    Induction induction{.phi = phi};
    for (size_t at = 0; at < merge.operands.size(); ++at) {
        const bool isBackEdge = loops.contains(loop, function[loop.header].predecessors[at]);
        ValueId& agreed = isBackEdge ? induction.next : induction.start;
        if (agreed != ValueId::None && agreed != merge.operands[at]) return std::nullopt;
        agreed = merge.operands[at];
    }
    if (induction.start == ValueId::None || induction.next == ValueId::None) return std::nullopt;

    // next = phi + step, in either order, with an invariant step.
    const Instruction& next = function[induction.next];
    if (next.op != Op::Add || (next.operands[0] != phi && next.operands[1] != phi)) return std::nullopt;
    induction.step = next.operands[next.operands[0] == phi ? 1 : 0];
    if (loops.contains(loop, function[induction.step].block)) return std::nullopt;

    if (function.isConstant(induction.step))
        induction.stride = signedValue(merge.type, function.constantOf(induction.step));
    return induction;
}

std::optional<CountedExit> countedExit(const Function& function, const Dominators& dominators, const Loops& loops,
                                       const Loop& loop) {
    // The blocks that every trip passes are those that dominate all latches. They are tried from the last upwards, so
    // that a test in the latch, which is where rotation puts it, is the one that is found.
    BlockId block = loop.latches.front();
    for (const BlockId latch : loop.latches) block = dominators.common(block, latch);

    for (; loops.contains(loop, block); block = dominators.parent(block))
        if (const std::optional<CountedExit> found = exitAt(function, loops, loop, block)) return found;
    return std::nullopt;
}

std::optional<uint64_t> tripCountOf(const Function& function, const CountedExit& exit) {
    // The distance is known between two constants, and between two addresses in one symbol. Const and Address are the
    // Floating operations, and both keep their number in `immediate`. A stride that is no constant is read as 0.
    const Instruction& start = function[exit.induction.start];
    const Instruction& limit = function[exit.limit];
    const bool distanceIsKnown = has(start.op, Floating) && start.op == limit.op && start.symbol == limit.symbol;
    const int64_t stride = exit.induction.stride.value_or(0);
    if (stride == 0 || !distanceIsKnown) return std::nullopt;

    const auto mask = static_cast<int64_t>(maskOf(start.type));
    const int64_t firstTested = start.immediate + (exit.testsNext ? stride : 0);
    const Progression counter{.first = firstTested & mask, .stride = stride, .mask = mask};
    if (exit.relation == Relation::NotEqual) return testsUntilEqual(counter, limit.immediate & mask);

    // The order of two addresses depends on whether they wrap, and so on where the symbol comes to lie.
    if (start.op == Op::Address) return std::nullopt;

    // A counter that moves away from its limit leaves the loop only by wrapping, and `while counter == limit` hardly
    // loops. Neither is worked out.
    const bool approachesLimit = isOrder(exit.relation) && isUpperBound(exit.relation) == (stride > 0);
    if (!approachesLimit) return std::nullopt;
    return testsUntilPast(counter, exit.relation, limit.immediate & mask);
}

}  // namespace poly8::analysis
