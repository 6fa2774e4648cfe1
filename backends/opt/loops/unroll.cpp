// Unrolls innermost loops that end by a counter.
//
//     Full      for i in 0..2 { a[i] = x }     ->    a[0] = x;  a[1] = x;  a[2] = x
//     Partial   for i in 0..99 { a[i] = x }    ->    do { a[i++] = x;  a[i++] = x } while (i != 100)
//
// Full unrolling gains all the work on the counter, which becomes a constant, and may even shrink the code. Partial
// unrolling gains only the tests. The number of copies always divides the number of trips, so no loop for a remainder
// is needed, and the tests that are dropped could not have ended the loop. Every other exit stays in each copy.
//
// The loops of the whole program are weighed first, and then get the budget in order of time saved per byte. Sizes and
// times are Policy's estimates, and the limits below are tuned. A loop that is beyond one stays as it is.
//
// Terms:
// - A counter (Induction) is a header's `phi`, which is `start` on entry and `next` = phi + `step` afterwards. Its
//   `stride` is the step as a signed number, if that is constant.
// - A CountedExit is a branch in `block`, which every trip passes. It stays in the loop while `counter relation limit`
//   holds, and else goes to `exit`. It compares `next` if `testsNext`, and otherwise the phi. `loop.tripCount` is how
//   often that test runs, if that is a constant.
// - runsOf() is a block's estimated runs for one call, and `calls` has each function's estimated calls. budget.spend()
//   takes bytes from what the program may grow by, or refuses.
// - A Floating value is a constant or a symbol's address, which stands in no block; it has nothing to do with floats.
// - A Pinned function is one that assembly may jump into, so its blocks are never copied.
// - An access is direct if its address is a constant, and has the flag Aligned if that address is known to be even.
// - Duplicator::duplicate(blocks, sources) copies the blocks, and sends the edges from `sources` to the copies.
//   copyOf() gives a block's latest copy.
#include "backends/opt/loops/unroll.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <set>
#include <utility>

#include "backends/analysis/function/induction.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/loops/strides.hpp"
#include "backends/opt/rewrite/duplicator.hpp"

namespace poly8::opt {
namespace {

// Full unrolling: trips, and bytes of the result, so that no one loop takes most of the budget.
constexpr uint64_t kMostFullCopies = 32;
constexpr int kLargestFullSize = 320;
// Bytes before the loop that go with it: `ldx #0`.
constexpr int kCounterSetupSize = 2;

// Partial unrolling. The result is kept within these bytes so that a short branch, which reaches 128, still closes it.
constexpr int kLargestPartialSize = 120;
// Beside a trip of more bytes than these, the test costs too little to matter.
constexpr int kLargestPartialTrip = 36;
// What a copy takes at least, in bytes, however much of the trip the test is taken to be.
constexpr int kSmallestCopy = 2;
// Each doubling saves half as much as the last, for twice the bytes. The first divisor of the trips that reaches the
// "enough" below ends the search: on the 6502, and for a trip that takes more than kTestsPerLongTrip tests.
constexpr uint64_t kMostPartialCopies = 8;
constexpr uint64_t kEnoughCopiesOn6502 = 4;
constexpr uint64_t kEnoughCopiesOfLongTrip = 3;
constexpr int kTestsPerLongTrip = 4;

// A phi, its step, a comparison and a branch.
constexpr size_t kInstructionsOfEmptyLoop = 4;

struct Estimate {
    uint64_t copies = 1;  // the original included
    int growth = 0;       // in bytes; negative if the code shrinks
    double gain = 0;      // time saved; 0 if the loop is not to be unrolled
};

// It holds what it needs of its loop, since the function's analyses are gone by the time that it is unrolled.
struct Candidate {
    FunctionId function;
    std::vector<BlockId> blocks;  // the header first
    BlockId preheader;
    BlockId latch;
    CountedExit exit;
    Estimate estimate;
};

// Of one trip.
struct TripCosts {
    int size = 0;
    int sizeWhenFolded = 0;  // once the counters are constants
    double timeFolded = 0;   // what that saves
};

// Weighs one loop. Its gains are for one call of the function.
class Estimator {
public:
    Estimator(const Context& context, Function& function, const CanonicalLoops& canonical, const Loop& loop,
              const CountedExit& exit)
        : module(context.module),
          policy(context.policy),
          function(function),
          canonical(canonical),
          loop(loop),
          exit(exit) {}

    Estimate of(Unrolling how) const {
        // The caller asks for one kind at a time. Partial unrolling has another aim where words must lie at even
        // addresses, which is only on the 68000.
        if (how == Unrolling::Full) return full();
        return module.machine.wordAlignment() == 1 ? partial() : forAlignment();
    }

private:
    Estimate full() const {
        if (!loop.tripCount || *loop.tripCount > kMostFullCopies) return {};
        const TripCosts trip = tripCosts();
        const int size = static_cast<int>(*loop.tripCount) * trip.sizeWhenFolded;
        if (size > kLargestFullSize) return {};

        // A loop needs a gain above 0 to be a candidate. The 1 keeps one in which nothing folds among them, since it
        // may still shrink.
        return {.copies = *loop.tripCount,
                .growth = size - trip.size - kCounterSetupSize,
                .gain = canonical.runsOf(loop.header) * trip.timeFolded + 1};
    }

    Estimate partial() const {
        const int tripSize = tripCosts().size;
        if (tripSize > kLargestPartialTrip) return {};

        // Policy's unit of time is a byte of code, so the test's time is its size too.
        const int test = policy.loopTestTime();
        const int copySize = std::max(tripSize - test, kSmallestCopy);
        const uint64_t copies = choosePartialCopies(copySize, test);
        return {.copies = copies,
                .growth = static_cast<int>(copies - 1) * copySize,
                .gain = canonical.runsOf(loop.header) * test * static_cast<double>(copies - 1) /
                        static_cast<double>(copies)};
    }

    uint64_t choosePartialCopies(int copySize, int testSize) const {
        uint64_t enough = kMostPartialCopies;
        if (policy.eightBit) enough = kEnoughCopiesOn6502;
        if (copySize > kTestsPerLongTrip * testSize) enough = kEnoughCopiesOfLongTrip;

        // The largest divisor that fits wins, until one reaches `enough`: with 12 trips and enough = 4, that is 4 and
        // not 6. As many copies as trips would be full unrolling, which has been refused already. With no such divisor
        // the answer is 1, whose gain is 0.
        const uint64_t divisor = divisorOfTrips();
        const uint64_t trips = loop.tripCount.value_or(UINT64_MAX);
        uint64_t chosen = 1;
        for (uint64_t copies = 2; copies <= kMostPartialCopies && copies < trips && chosen < enough; ++copies)
            if (divisor % copies == 0 && static_cast<int>(copies) * copySize <= kLargestPartialSize) chosen = copies;
        return chosen;
    }

    // The 68000 closes a loop cheaply with `dbra`, so there the aim is another. A walk over structs of an odd size is
    // at an odd address on every other trip, so its words must be accessed a byte at a time. With two trips in one,
    // each copy has an even stride, and the code generator can tell which of them is aligned.
    Estimate forAlignment() const {
        const int size = tripCosts().size;

        // A short branch is not the concern here: the limit only serves to bound the growth.
        if (size > kLargestPartialSize || divisorOfTrips() % 2 != 0) return {};

        // The gain is the time of each access of a word or more whose address moves by an odd amount on each trip.
        Estimate estimate{.copies = 2, .growth = size};
        Strides strides(module, function, canonical, loop);
        for (const BlockId block : loop.blocks)
            for (const ValueId id : function[block].code) {
                const Instruction& access = function[id];
                if (!isAccess(access)) continue;
                const bool mayBeMisaligned = accessType(function, access) != Type::I8 && (access.flags & Aligned) == 0;
                if (mayBeMisaligned && strides.ofAddress(id).value_or(0) % 2 != 0)
                    estimate.gain += canonical.runsOf(block) * policy.timeOf(function, access);
            }
        return estimate;
    }

    // A number that is known to divide the trips.
    uint64_t divisorOfTrips() const {
        if (loop.tripCount) return *loop.tripCount;

        // Only for `do ... while (++i != n)` and its mirror image are the trips exactly the distance to the limit.
        const bool stepsByOne = std::abs(exit.induction.stride.value_or(0)) == 1;
        if (exit.relation != Relation::NotEqual || !exit.testsNext || !stepsByOne) return 1;

        // The distance's low bits that are known to be 0 give a power of two, as for a limit of n * 4. Which way round
        // it is taken makes no difference to those. No more than a byte's are taken, so that it also divides the 256
        // trips of a byte whose distance is 0.
        constexpr int kMostZeroBits = 7;
        const Ranges& ranges = canonical.ranges();
        const Range start = ranges.of(exit.induction.start);
        const Range distance = apply(Op::Sub, start.type, ranges.of(exit.limit), start);
        return uint64_t{1} << std::min(std::countr_one(distance.zeros), kMostZeroBits);
    }

    // Plays constant propagation through one trip, with the counters taken as constants.
    TripCosts tripCosts() const {
        TripCosts costs;
        std::set<ValueId> folded;
        const auto isConstant = [&](ValueId id) { return has(function[id].op, Floating) || folded.contains(id); };

        for (const BlockId block : loop.blocks)
            for (const ValueId id : function[block].code) {
                // Phis take no code in either form. A counter's is constant in each copy if it starts as a constant.
                const Instruction& instruction = function[id];
                if (instruction.op == Op::Phi) {
                    const std::optional<Induction> counter = inductionOf(function, canonical.loops, loop, id);
                    if (counter && counter->stride && isConstant(counter->start)) folded.insert(id);
                    continue;
                }

                const int size = policy.sizeOf(function, instruction);
                const double runs = canonical.runsPerTrip(loop, block);
                costs.size += size;

                const bool canFold = isIntegerOperation(instruction.op) || instruction.op == Op::Branch;
                const bool isIndexed = isAccess(instruction) && !isDirect(function, instruction);
                if (canFold && std::ranges::all_of(instruction.operands, isConstant)) {
                    folded.insert(id);
                    costs.timeFolded += runs * policy.timeOf(function, instruction);
                } else if (isIndexed && isConstant(instruction.operands[kBase]) &&
                           isConstant(instruction.operands[kIndex])) {
                    // a[i] becomes a[3], which needs no index.
                    const int directSize = policy.sizeOfDirect(accessType(function, instruction), instruction.op);
                    costs.sizeWhenFolded += directSize;
                    costs.timeFolded += runs * std::max(size - directSize, 0);
                } else {
                    costs.sizeWhenFolded += size;
                }
            }
        return costs;
    }

    const Module& module;
    const Policy& policy;
    Function& function;
    const CanonicalLoops& canonical;
    const Loop& loop;
    const CountedExit& exit;
};

// A loop that does nothing but count is there to take time, and must not be unrolled into nothing. A loop of one trip
// delays nothing. The test is by size alone, and knows only loops of one block.
bool isDelayLoop(const Function& function, const Loop& loop) {
    const bool onlyCounts = loop.blocks.size() == 1 && function[loop.header].code.size() <= kInstructionsOfEmptyLoop;
    return onlyCounts && loop.tripCount != 1;
}

std::vector<Candidate> findCandidates(const Context& context, const std::vector<double>& calls, Unrolling how) {
    std::vector<Candidate> candidates;
    for (const FunctionId id : context.module.functionIds()) {
        Function& function = context.module[id];
        if (function.kind != FunctionKind::Code || function.is(Pinned) || !hasCycle(function)) continue;

        const CanonicalLoops canonical(context.module, function);
        for (const Loop& loop : canonical.loops.all()) {
            // Innermost loops share no blocks, so unrolling one leaves the others' candidates valid.
            if (!loop.innermost || isDelayLoop(function, loop)) continue;
            const std::optional<CountedExit> exit = countedExit(function, canonical.dominators, canonical.loops, loop);
            if (!exit) continue;

            Estimate estimate = Estimator(context, function, canonical, loop, *exit).of(how);
            estimate.gain *= calls[index(id)];
            if (estimate.gain > 0)
                candidates.push_back(
                    {id, loop.blocks, canonical.preheader(loop), CanonicalLoops::latch(loop), *exit, estimate});
        }
    }
    return candidates;
}

// Sends the back edge to the first copy, which so becomes the header. Its phis get what the old header's got.
// setSuccessors() adds the new edge as each phi's last operand.
void moveBackEdge(Function& function, BlockId latch, BlockId header, BlockId newHeader) {
    std::vector<ValueId> carried;
    for (size_t at = 0, count = phiCount(function, header); at < count; ++at)
        carried.push_back(incoming(function, function[header].code[at], latch));

    std::vector<BlockId> successors = function[latch].successors;
    std::ranges::replace(successors, header, newHeader);
    setSuccessors(function, latch, std::move(successors));

    for (size_t at = 0; at < carried.size(); ++at) function[function[newHeader].code[at]].operands.back() = carried[at];
}

// Peels trips off the front, each without the counter's test:  preheader -> copy 1 -> copy 2 -> original.
// The original is the last trip. Then either its test always leaves, or its back edge goes to the first copy. The
// Duplicator restores SSA form later. Until then an operand stands for whichever copy of its instruction ran last.
void unroll(Function& function, const Candidate& loop, Unrolling how, Duplicator& duplicator) {
    const BlockId header = loop.blocks.front();

    // `staysAt` is where the exit test goes if the loop goes on, and so where each copy of the test must jump.
    const std::vector<BlockId>& targets = function[loop.exit.block].successors;
    const BlockId staysAt = targets[targets[0] == loop.exit.exit ? 1 : 0];

    BlockId wayIn = loop.preheader;
    BlockId firstHeader = BlockId::None;
    for (uint64_t copy = 1; copy < loop.estimate.copies; ++copy) {
        // A copy's back edge goes to the original header, where the next copy takes it over. So does its exit test, if
        // that is the latch's branch. Any other test goes on within the same copy.
        duplicator.duplicate(loop.blocks, {wayIn});
        makeJump(function, duplicator.copyOf(loop.exit.block), staysAt == header ? header : duplicator.copyOf(staysAt));
        wayIn = duplicator.copyOf(loop.latch);
        if (copy == 1) firstHeader = duplicator.copyOf(header);
    }

    if (how == Unrolling::Full)
        makeJump(function, loop.exit.block, loop.exit.exit);
    else
        moveBackEdge(function, loop.latch, header, firstHeader);
}

}  // namespace

ChangedFunctions unrollLoops(const Context& context, const std::vector<double>& calls, Budget& budget, Unrolling how) {
    std::vector<Candidate> candidates = findCandidates(context, calls, how);

    // A loop that shrinks counts as growing by one byte, which ranks it high without dividing by 0.
    const auto gainPerByte = [](const Candidate& each) {
        return each.estimate.gain / std::max(each.estimate.growth, 1);
    };
    std::ranges::stable_sort(candidates, std::greater{}, gainPerByte);

    // One Duplicator for each function, so that its SSA form is repaired once for all its loops.
    std::map<FunctionId, Duplicator> duplicators;
    for (const Candidate& candidate : candidates) {
        if (!budget.spend(candidate.estimate.growth, candidate.estimate.gain)) continue;
        Function& function = context.module[candidate.function];
        Duplicator& duplicator = duplicators.try_emplace(candidate.function, function).first->second;
        unroll(function, candidate, how, duplicator);
    }

    // finish() repairs the SSA form and removes unreachable blocks, but does nothing if no copy was made. That is so
    // for a loop of one trip, whose blocks after the test are unreachable all the same.
    ChangedFunctions changed;
    for (auto& [id, duplicator] : duplicators) {
        if (!duplicator.finish()) removeUnreachableBlocks(context.module[id]);
        changed.push_back(id);
    }
    return changed;
}

}  // namespace poly8::opt
