// What is known about one integer, and arithmetic on such knowledge. This is the abstract domain of range_analysis.hpp.
//
// The IR's integers have no sign, so a Range describes the same bits in three views, all of which hold: an unsigned
// interval, a signed interval, and known bits. Each can say what the others cannot. A byte from -2 to 3 has the full
// unsigned interval, and neither interval shows that a value is even.
#pragma once

#include <cstdint>
#include <optional>

#include "backends/analysis/function/condition.hpp"

namespace poly8::analysis {

// The bounds are inclusive. They have 64 bits, so that a result can be worked out before it wraps.
struct Range {
    int64_t min = 0;
    int64_t max = 0;
    int64_t signedMin = 0;
    int64_t signedMax = 0;
    uint32_t zeros = 0;  // the bits of the type that are known to be 0
    uint32_t ones = 0;   // and to be 1
    Type type = Type::I8;

    static Range full(Type type);  // nothing is known
    static Range exactly(Type type, uint64_t value);
    // The values that the numbers from `least` to `most` have once they are wrapped to the type.
    static Range between(Type type, int64_t least, int64_t most);

    bool isConstant() const { return min == max; }
    bool isNonNegative() const { return signedMin >= 0; }
    uint32_t possibleOnes() const { return static_cast<uint32_t>(maskOf(type)) & ~zeros; }

    // Whether cutting the value to `narrow` and extending it again, with zeros or with its sign, gives it back.
    bool fitsUnsigned(Type narrow) const { return max <= static_cast<int64_t>(maskOf(narrow)); }
    bool fitsSigned(Type narrow) const {
        const auto most = static_cast<int64_t>(maskOf(narrow) / 2);
        return signedMin >= -most - 1 && signedMax <= most;
    }
};

// The union: the value is in one of the two.
Range either(const Range& first, const Range& second);

// The intersection: the value is in both. There is no empty Range. Facts that contradict each other arise only in code
// that never runs, where any answer will do, and the result is then `first`.
Range both(const Range& first, const Range& second);

// What remains of `range`, given that its value stands in the relation to a value in `other`.
Range constrain(const Range& range, Relation relation, const Range& other);

// Whether the relation holds for all pairs of values, or for none. Nothing if it depends on the values.
std::optional<bool> decide(Relation relation, const Range& left, const Range& right);

// The range of an integer operation's result, whose type is `result`. One with a single operand ignores `right`.
Range apply(Op op, Type result, const Range& left, const Range& right);

}  // namespace poly8::analysis
