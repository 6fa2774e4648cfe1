// What is known about one integer: its bounds as an unsigned and as a signed number, and its fixed bits.
#pragma once

#include <cstdint>
#include <optional>

#include "backends/analysis/function/condition.hpp"

namespace poly8::analysis {

struct Range {
    int64_t min = 0;
    int64_t max = 0;
    int64_t signedMin = 0;
    int64_t signedMax = 0;
    uint32_t zeros = 0;  // the bits of the type that are known to be 0
    uint32_t ones = 0;
    Type type = Type::I8;

    static Range full(Type type);
    static Range exactly(Type type, uint64_t value);
    static Range between(Type type, int64_t least, int64_t most);  // of a result before it wraps

    bool isConstant() const { return min == max; }
    bool fitsUnsigned(Type narrow) const { return max <= static_cast<int64_t>(maskOf(narrow)); }
    bool fitsSigned(Type narrow) const {
        const auto most = static_cast<int64_t>(maskOf(narrow) / 2);
        return signedMin >= -most - 1 && signedMax <= most;
    }
    bool isNonNegative() const { return signedMin >= 0; }
    uint32_t possibleOnes() const { return static_cast<uint32_t>(maskOf(type)) & ~zeros; }
};

Range either(const Range& first, const Range& second);
// Facts that contradict each other only arise in code that never runs. The result is then `first`.
Range both(const Range& first, const Range& second);
// What remains of `range` when it stands in the relation to a value in `other`.
Range constrain(const Range& range, Relation relation, const Range& other);
std::optional<bool> decide(Relation relation, const Range& left, const Range& right);
// The result of a pure integer operation. One with a single operand ignores `right`.
Range apply(Op op, Type result, const Range& left, const Range& right);

}  // namespace poly8::analysis
