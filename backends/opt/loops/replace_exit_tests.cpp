// Linear function test replacement, for a counter whose only job is to end its loop.
//
// On the 6502 it becomes a count down to zero, in the narrowest type. `dex / bne` needs no comparison:
//
//     i = 0;  do { ... } while (++i != n)            ->    k = n;  do { ... } while (--k != 0)
//
// On the VM a comparison is part of the branch, but each step is an instruction. There the test moves to another
// counter that the loop steps anyway:
//
//     i = 0;  do { ...; p += 2 } while (++i != n)    ->    end = p + 2 * n;  do { ...; p += 2 } while (p != end)
//
// Both rest on Strides, which can compute the number of trips before the loop starts. The old counter becomes dead.
// strides.exit() is the loop's exit test, if it allows that. tripCount(type) adds code for the number to the preheader,
// mostTrips() is a constant bound on it, and stayUnlessEqual(a, b) makes `a != b` the new test.
//
// A counter (Induction) is a header's `phi`, which is `start` on entry and `next` = phi + `step` afterwards; its
// `stride` is the step as a signed number, if that is constant. A CountedExit is a branch in `block`, which every trip
// passes, and which stays in the loop while `counter relation limit` holds. It compares `next` if `testsNext`, and
// otherwise the phi. `policy.interpreted` means the VM, and `forSpeed` -O2. The 68000 does not run this pass. Other
// exits of the loop stay as they are.
#include "backends/opt/loops/replace_exit_tests.hpp"

#include <algorithm>
#include <optional>

#include "backends/analysis/function/uses.hpp"
#include "backends/ir/edit.hpp"
#include "backends/opt/loops/strides.hpp"
#include "backends/opt/rewrite/blocks.hpp"

namespace poly8::opt {
namespace {

// A count down that starts at 0 wraps, so a byte serves for up to 256 trips.
Type typeForCounting(uint64_t mostTrips) {
    for (const Type type : {Type::I8, Type::I16})
        if (mostTrips <= maskOf(type) + 1) return type;
    return Type::I32;
}

class ExitTestReplacer {
public:
    ExitTestReplacer(const Context& context, Function& function, const CanonicalLoops& canonical, const Loop& loop,
                     const Uses& uses)
        : policy(context.policy),
          function(function),
          canonical(canonical),
          loop(loop),
          uses(uses),
          strides(context.module, function, canonical, loop) {}

    bool run() {
        if (!strides.exit()) return false;
        const CountedExit& exit = *strides.exit();
        if (!servesOnlyTest(exit)) return false;
        return policy.interpreted ? testAnotherCounter(exit) : countDownToZero(exit);
    }

private:
    // Otherwise the old counter would stay, and nothing would be saved.
    bool servesOnlyTest(const CountedExit& exit) const {
        const Induction& counter = exit.induction;
        const ValueId test = function[function.terminator(exit.block)].operands[0];
        const auto isPartOfCounting = [&](ValueId user) {
            return user == counter.phi || user == counter.next || user == test;
        };
        return std::ranges::all_of(uses.of(counter.phi), isPartOfCounting) &&
               std::ranges::all_of(uses.of(counter.next), isPartOfCounting) && uses.of(test).size() == 1;
    }

    bool countDownToZero(const CountedExit& exit) {
        const Induction& old = exit.induction;
        const Type type = typeForCounting(strides.mostTrips());

        // One that steps by one to zero, up or down, is as good already.
        const bool endsAtZero =
            exit.relation == Relation::NotEqual && exit.testsNext && function.isConstant(exit.limit, 0);
        const bool stepsByOne = std::abs(old.stride.value_or(0)) == 1;
        if (endsAtZero && stepsByOne && function[old.phi].type == type) return false;

        // The number of trips is limit - start. At -Os that subtraction would take more bytes than the comparison.
        // There is none if the trips are a constant (`tripCount`), or one of the two ends is 0.
        const bool needsNoSubtraction = loop.tripCount || function.isConstant(old.start, 0) || endsAtZero;
        if (!policy.forSpeed && !needsNoSubtraction) return false;

        // The new counter steps just before the test, so it counts how often the test runs, wherever in the trip that
        // is.
        const ValueId trips = strides.tripCount(type);
        const Strides::Counter remaining = strides.addCounter(trips, -1, Inserter::atEnd(function, exit.block));
        strides.stayUnlessEqual(remaining.next, function.constant(type, 0));
        return true;
    }

    bool testAnotherCounter(const CountedExit& exit) {
        // Only in the latch is every counter sure to have taken its step.
        if (exit.block != CanonicalLoops::latch(loop)) return false;

        for (size_t at = 0, count = phiCount(function, loop.header); at < count; ++at) {
            const std::optional<Induction> other =
                inductionOf(function, canonical.loops, loop, function[loop.header].code[at]);
            if (!other || other->phi == exit.induction.phi || other->stride.value_or(0) == 0) continue;

            // If it could wrap all the way round its type, it might meet its limit on an earlier trip: a byte with the
            // stride 4 is at start + 4 * 70 after 6 trips already. The quotient is exact for a power of two. Another
            // stride repeats later (a byte with the stride 3 after 256 trips, and not 85), so some loops that could use
            // it keep their own test.
            const uint64_t tripsPerCycle = (maskOf(function[other->phi].type) + 1) / std::abs(*other->stride);
            if (strides.mostTrips() > tripsPerCycle) continue;

            endLoopBy(*other, exit.block);
            return true;
        }
        return false;
    }

    void endLoopBy(const Induction& counter, BlockId latch) {
        // limit = start + trips * step
        const ValueId trips = strides.tripCount(function[counter.phi].type);
        Inserter beforeLoop = strides.beforeLoop();
        const ValueId distance = beforeLoop.binary(Op::Mul, trips, counter.step);
        const ValueId limit = beforeLoop.binary(Op::Add, counter.start, distance);

        // The VM has one instruction for a step with its test, if the two stand together. The step can move down if
        // nothing else in the trip uses it. A user that isInvariant() stands outside the loop, and so after it.
        const auto isOutsideTrip = [&](ValueId user) {
            return user == counter.phi || canonical.isInvariant(loop, user);
        };
        if (function[counter.next].block == latch && std::ranges::all_of(uses.of(counter.next), isOutsideTrip)) {
            std::erase(function[latch].code, counter.next);
            moveToEnd(function, counter.next, latch);
        }

        strides.stayUnlessEqual(counter.next, limit);
    }

    const Policy& policy;
    Function& function;
    const CanonicalLoops& canonical;
    const Loop& loop;
    const Uses& uses;
    Strides strides;
};

}  // namespace

bool replaceExitTests(const Context& context, Function& function, const CanonicalLoops& canonical) {
    const Uses uses(function);
    bool changed = false;
    for (const Loop& loop : canonical.loops.all())
        changed |= ExitTestReplacer(context, function, canonical, loop, uses).run();
    return changed;
}

}  // namespace poly8::opt
