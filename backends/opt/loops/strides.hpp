// Induction expressions of one loop, and the tools to rewrite them: a small scalar evolution.
//
// A value has a stride if it moves by the same constant on each trip. Where Induction finds only the counters
// themselves, this follows them through sums, products and conversions: if i rises by 1, then zext(i) * 40 + p has the
// stride 40. Such a value can be replaced by a counter of its own, which starts at its value on the first trip.
#pragma once

#include <optional>
#include <unordered_map>

#include "backends/analysis/function/induction.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {

class Strides {
public:
    Strides(const Module& module, Function& function, const CanonicalLoops& canonical, const Loop& loop);

    // The signed stride, or null if there is none; 0 for what the loop does not change. The value still wraps as its
    // type does.
    std::optional<int64_t> of(ValueId value);
    std::optional<int64_t> ofAddress(ValueId access);  // of the whole address of a Load or Store

    // The loop's counted exit, if the number of times that its test runs can be computed before the loop starts. That
    // number is its trips; other exits may end the loop sooner.
    const std::optional<CountedExit>& exit() const { return counted; }
    uint64_t mostTrips() const;  // an upper bound; there must be an exit()

    // These add what they need to the end of the preheader. The value or address must have a stride.
    ValueId onFirstTrip(ValueId value);
    ValueId addressOnFirstTrip(ValueId access);
    ValueId tripCount(Type type);  // modulo the type: 256 trips are the byte 0. There must be an exit()

    // phi = start on entry, and next = phi + step on the way back. The sum goes to `where`, which every trip must pass.
    struct Counter {
        ValueId phi;
        ValueId next;
    };
    Counter addCounter(ValueId start, int64_t step, Inserter where);

    // These replace the test of the exit().
    void stayWhile(const Condition& condition);
    void stayUnlessEqual(ValueId value, ValueId limit) { stayWhile({Relation::NotEqual, value, limit}); }

    Inserter beforeLoop() const { return Inserter::atEnd(function, canonical.preheader(loop)); }
    Inserter endOfTrip() const { return Inserter::beforeTest(function, CanonicalLoops::latch(loop)); }

private:
    // How a value moves from trip to trip.
    struct Recurrence {
        int64_t stride;
        // Over all trips, also those on which its instruction does not run, since a counter that replaces it steps on
        // every one.
        Range range;
        // It never steps between the largest and the smallest unsigned value, so its zero extension has a stride too.
        bool neverWraps = false;
    };

    bool hitsLimitExactly(const CountedExit& candidate) const;
    std::optional<Recurrence> recurrenceOf(ValueId value, int depth);
    std::optional<Recurrence> recurrenceOfPhi(ValueId phi) const;
    std::optional<Recurrence> recurrenceOfOperation(const Instruction& instruction, int depth);

    const Module& module;
    Function& function;
    const CanonicalLoops& canonical;
    const Loop& loop;
    std::optional<CountedExit> counted;
    std::unordered_map<ValueId, std::optional<Recurrence>> recurrences;
    std::unordered_map<ValueId, ValueId> firstValues;
};

// Gives a Load or Store the address base + index + offset, with no symbol.
void redirectAccess(Function& function, ValueId access, ValueId base, ValueId index, int64_t offset);

}  // namespace poly8::opt
