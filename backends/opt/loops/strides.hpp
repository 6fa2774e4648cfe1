// Which values of one loop move by a constant on each trip, and what they are on the first.
#pragma once

#include <optional>
#include <unordered_map>

#include "backends/analysis/function/induction.hpp"
#include "backends/opt/loops/canonical_loops.hpp"
#include "backends/opt/rewrite/inserter.hpp"

namespace poly8::opt {

class Strides {
public:
    Strides(const Module& module, Function& function, const CanonicalLoops& shaped, const Loop& loop);

    // 0 for what the loop does not change. The value wraps as its type does.
    std::optional<int64_t> of(ValueId value);
    std::optional<int64_t> ofAddress(ValueId access);

    // The loop's counted exit, if the number of times that its test runs can be computed beforehand.
    const std::optional<CountedExit>& exit() const { return counted; }
    uint64_t mostTrips() const;

    // These add what they need to the end of the preheader. The value must have a stride.
    ValueId first(ValueId value);
    ValueId firstAddress(ValueId access);
    ValueId trips(Type type);  // which wraps to 0 if it is one more than the type holds

    // A new counter. Its step is added at `where`, which every trip passes, and `next` receives the sum.
    ValueId addCounter(ValueId start, int64_t step, Inserter where, ValueId* next = nullptr);
    // Replaces the test of the counted exit.
    void stayWhile(const Condition& condition);
    void stayUnlessEqual(ValueId value, ValueId limit) { stayWhile({Relation::NotEqual, value, limit}); }
    Inserter beforeLoop() const { return Inserter::atEnd(function, shaped.preheader(loop)); }
    Inserter endOfTrip() const { return Inserter::beforeTest(function, CanonicalLoops::latch(loop)); }

private:
    struct Motion {
        int64_t stride;
        Range range;          // on every trip, whether or not the instruction runs
        bool steady = false;  // it never passes between its largest and smallest unsigned value
    };

    std::optional<Motion> motionOf(ValueId value, int depth);
    std::optional<Motion> compute(ValueId value, int depth);
    bool countsExactly(const CountedExit& candidate) const;

    const Module& module;
    Function& function;
    const CanonicalLoops& shaped;
    const Loop& loop;
    std::optional<CountedExit> counted;
    std::unordered_map<ValueId, std::optional<Motion>> motions;
    std::unordered_map<ValueId, ValueId> firsts;
};

// Makes the access go through `base` and `index` alone, `offset` further on.
void redirectAccess(Function& function, ValueId access, ValueId base, ValueId index, int64_t offset);

}  // namespace poly8::opt
