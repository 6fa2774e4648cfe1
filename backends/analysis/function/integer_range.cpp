// Interval arithmetic and known bits. An operation works out its bounds in 64 bits, as if nothing wrapped, and leaves
// the wrapping to Range::between(). Where the unsigned and the signed view give different bounds, both are true, and
// the result is their intersection. Every answer may be too wide, but never too narrow.
//
// A Range describes one value by three *views*, all true at once: unsigned bounds (`min`, `max`), signed bounds, and
// masks of the bits that are known to be `zeros` and `ones`. For a byte that is 4 or 6, they are 4 to 6, 4 to 6, and
// the pattern 000001?0. both() intersects two ranges, and either() unites them.
#include "backends/analysis/function/integer_range.hpp"

#include <algorithm>
#include <bit>

#include "backends/ir/evaluate.hpp"

namespace poly8::analysis {
namespace {

constexpr int kWidestBits = 32;  // of any integer type

int64_t allOnes(Type type) { return static_cast<int64_t>(maskOf(type)); }

// A mask of the lowest `count` bits.
uint32_t lowBits(int count) { return static_cast<uint32_t>((uint64_t{1} << std::min(count, kWidestBits)) - 1); }

bool isEmpty(const Range& range) {
    return range.min > range.max || range.signedMin > range.signedMax || (range.zeros & range.ones) != 0;
}

// Lets the three views sharpen each other. If they contradict each other, the result isEmpty().
Range normalized(Range range) {
    const int64_t mask = allOnes(range.type);
    const int64_t largestPositive = mask / 2;
    const int64_t modulus = mask + 1;

    // From bits to bounds: the smallest value has only the known ones, and the largest has all but the known zeros.
    range.zeros &= mask;
    range.ones &= mask;
    range.min = std::max<int64_t>(range.min, range.ones);
    range.max = std::min<int64_t>(range.max, mask & ~range.zeros);

    // Once the sign is known, the two intervals are the same (the first case, not negative), or differ by the modulus
    // (the second, negative). Each can then be cut down to the other.
    if (range.signedMin >= 0 || range.max <= largestPositive) {
        range.min = std::max(range.min, range.signedMin);
        range.max = std::min(range.max, range.signedMax);
        range.signedMin = range.min;
        range.signedMax = range.max;
    } else if (range.signedMax < 0 || range.min > largestPositive) {
        range.signedMin = std::max(range.signedMin, range.min - modulus);
        range.signedMax = std::min(range.signedMax, range.max - modulus);
        range.min = range.signedMin + modulus;
        range.max = range.signedMax + modulus;
    }
    if (range.min > range.max) return range;

    // From bounds to bits: all values share the bits above the highest one in which the bounds differ.
    const uint32_t varying = lowBits(static_cast<int>(std::bit_width(static_cast<uint64_t>(range.min ^ range.max))));
    range.ones |= range.min & ~varying;
    range.zeros |= ~range.min & mask & ~varying;
    return range;
}

// Adds known bits. As in both(), a contradiction leaves the range as it was.
Range withBits(const Range& range, uint32_t zeros, uint32_t ones) {
    Range known = range;
    known.zeros |= zeros;
    known.ones |= ones;
    known = normalized(known);
    return isEmpty(known) ? range : known;
}

// Adds that the lowest `count` bits are those of `value`.
Range withLowBits(const Range& range, int count, uint32_t value) {
    return count == 0 ? range : withBits(range, ~value & lowBits(count), value & lowBits(count));
}

// Carries only go upwards. So where the low bits of both operands are known, so are those of their sum or difference.
int lowBitsKnownInBoth(const Range& left, const Range& right) {
    return std::min(std::countr_one(left.zeros | left.ones), std::countr_one(right.zeros | right.ones));
}

Range sum(Type type, const Range& left, const Range& right) {
    const Range asUnsigned = Range::between(type, left.min + right.min, left.max + right.max);
    const Range asSigned = Range::between(type, left.signedMin + right.signedMin, left.signedMax + right.signedMax);
    return withLowBits(both(asUnsigned, asSigned), lowBitsKnownInBoth(left, right), left.ones + right.ones);
}

Range difference(Type type, const Range& left, const Range& right) {
    const Range asUnsigned = Range::between(type, left.min - right.max, left.max - right.min);
    const Range asSigned = Range::between(type, left.signedMin - right.signedMax, left.signedMax - right.signedMin);
    return withLowBits(both(asUnsigned, asSigned), lowBitsKnownInBoth(left, right), left.ones - right.ones);
}

Range product(const Range& left, const Range& right) {
    const Type type = left.type;

    // A signed product is extreme at a corner. The corners lie from -2^62 + 2^31 to 2^62, so even the distance between
    // them fits 64 bits. An unsigned product can come close to 2^64, and has to be checked.
    const auto [least, most] = std::minmax({left.signedMin * right.signedMin, left.signedMin * right.signedMax,
                                            left.signedMax * right.signedMin, left.signedMax * right.signedMax});
    Range range = Range::between(type, least, most);

    const bool unsignedProductFits = left.max == 0 || right.max <= INT64_MAX / left.max;
    if (unsignedProductFits) range = both(range, Range::between(type, left.min * right.min, left.max * right.max));

    // A multiple of 2^a times a multiple of 2^b is a multiple of 2^(a + b).
    return withLowBits(range, std::countr_one(left.zeros) + std::countr_one(right.zeros), 0);
}

Range quotientOrRemainder(Op op, const Range& left, const Range& right) {
    const Type type = left.type;
    if (right.min == 0) return Range::full(type);  // the divisor may be zero
    if (op == Op::UDiv) return Range::between(type, left.min / right.max, left.max / right.min);

    // A remainder is at most the dividend, and below the divisor.
    if (op == Op::URem) return Range::between(type, 0, std::min(left.max, right.max - 1));

    // Only positive divisors are worked out. Their unsigned bounds are their signed ones.
    if (right.signedMin <= 0) return Range::full(type);
    if (op == Op::SDiv)
        return Range::between(type, std::min(left.signedMin / right.min, left.signedMin / right.max),
                              std::max(left.signedMax / right.min, left.signedMax / right.max));

    // A signed remainder has the sign of the dividend, and is smaller than the divisor.
    const int64_t largest = right.max - 1;
    return Range::between(type, left.signedMin < 0 ? -largest : 0, left.signedMax > 0 ? largest : 0);
}

// The count is from `fewest` to `most` bits.
Range shiftedLeft(const Range& value, int fewest, int most) {
    const Type type = value.type;
    // A count of 32 could overflow the 64-bit bounds. One of 31 could not, but leaves at most one bit of the value, so
    // little is lost by treating it alike. All that is known then is that zeros come in.
    if (most >= kWidestBits - 1) return withLowBits(Range::full(type), fewest, 0);

    const Range asUnsigned = Range::between(type, value.min << fewest, value.max << most);
    if (fewest != most) return withLowBits(asUnsigned, fewest, 0);

    // A constant count is a multiplication, and moves the known bits along.
    const int64_t factor = int64_t{1} << most;
    const Range asSigned = Range::between(type, value.signedMin * factor, value.signedMax * factor);
    return withBits(both(asUnsigned, asSigned), value.zeros << most | lowBits(most), value.ones << most);
}

Range shifted(Op op, const Range& value, const Range& count) {
    // The IR does not mask a count: 32 or more shifts every bit out, so larger counts give the same results as 32.
    const auto fewest = static_cast<int>(std::min<int64_t>(count.min, kWidestBits));
    const auto most = static_cast<int>(std::min<int64_t>(count.max, kWidestBits));
    if (op == Op::Shl) return shiftedLeft(value, fewest, most);

    // A further shift lowers a positive bound but raises a negative one, so both counts are tried.
    if (op == Op::AShr)
        return Range::between(value.type, std::min(value.signedMin >> fewest, value.signedMin >> most),
                              std::max(value.signedMax >> fewest, value.signedMax >> most));

    const Range range = Range::between(value.type, value.min >> most, value.max >> fewest);

    // The masks have 32 bits, and C++ does not allow shifting them by that many.
    const bool movesKnownBits = fewest == most && most < kWidestBits;
    return movesKnownBits ? withBits(range, value.zeros >> most, value.ones >> most) : range;
}

// The part of `value` that starts at the bit `first`, and is as wide as `type`.
Range extracted(Type type, const Range& value, uint32_t first) {
    const Range asUnsigned = Range::between(type, value.min >> first, value.max >> first);
    const Range asSigned = Range::between(type, value.signedMin >> first, value.signedMax >> first);
    return withBits(both(asUnsigned, asSigned), value.zeros >> first, value.ones >> first);
}

Range concatenated(Type type, const Range& low, const Range& high) {
    const uint32_t bits = bitsOf(low.type);
    const Range range = Range::between(type, low.min + (high.min << bits), low.max + (high.max << bits));
    return withBits(range, low.zeros | high.zeros << bits, low.ones | high.ones << bits);
}

Range bitwise(Op op, Type type, const Range& left, const Range& right) {
    // a & b is at most the smaller of the two.
    if (op == Op::And) {
        const Range range = Range::between(type, 0, std::min(left.max, right.max));
        return withBits(range, left.zeros | right.zeros, left.ones & right.ones);
    }

    // a | b is at least the larger of the two, and at most their sum.
    if (op == Op::Or) {
        const int64_t most = std::min(left.max + right.max, allOnes(type));
        const Range range = Range::between(type, std::max(left.min, right.min), most);
        return withBits(range, left.zeros & right.zeros, left.ones | right.ones);
    }

    // Xor has no useful bounds of its own. A bit is known where it is known in both.
    const uint32_t equalBits = (left.zeros & right.zeros) | (left.ones & right.ones);
    const uint32_t differentBits = (left.zeros & right.ones) | (left.ones & right.zeros);
    return withBits(Range::full(type), equalBits, differentBits);
}

// Whether any of the three views shows that the two have no value in common.
bool areDisjoint(const Range& left, const Range& right) {
    if (left.max < right.min || right.max < left.min) return true;
    if (left.signedMax < right.signedMin || right.signedMax < left.signedMin) return true;
    return ((left.ones & right.zeros) | (left.zeros & right.ones)) != 0;
}

// An interval cannot have a hole, so `!= constant` helps only where the constant is one of its ends.
Range without(Range range, const Range& constant) {
    if (range.min == constant.min) ++range.min;
    if (range.max == constant.min) --range.max;
    if (range.signedMin == constant.signedMin) ++range.signedMin;
    if (range.signedMax == constant.signedMin) --range.signedMax;
    return range;
}

}  // namespace

Range Range::full(Type type) {
    // Callers may ask about a value of any type. One that is no integer gets the widest range.
    if (!isInteger(type)) type = Type::I32;
    const int64_t mask = allOnes(type);
    return {.min = 0, .max = mask, .signedMin = -(mask / 2) - 1, .signedMax = mask / 2, .type = type};
}

Range Range::exactly(Type type, uint64_t value) {
    const auto bits = static_cast<uint32_t>(value & maskOf(type));
    const int64_t asSigned = signedValue(type, bits);
    return {.min = bits,
            .max = bits,
            .signedMin = asSigned,
            .signedMax = asSigned,
            .zeros = static_cast<uint32_t>(maskOf(type)) & ~bits,
            .ones = bits,
            .type = type};
}

Range Range::between(Type type, int64_t least, int64_t most) {
    Range range = full(type);
    const int64_t width = most - least;
    if (width >= range.max) return range;

    // Each view keeps the interval unless it straddles the point where that view wraps. As bytes, 250 to 260 are any
    // unsigned number, but the signed numbers -6 to 4.
    const int64_t first = least & range.max;
    if (first + width <= range.max) {
        range.min = first;
        range.max = first + width;
    }

    const int64_t signedFirst = signedValue(type, least);
    if (signedFirst + width <= range.signedMax) {
        range.signedMin = signedFirst;
        range.signedMax = signedFirst + width;
    }
    return normalized(range);
}

Range either(const Range& first, const Range& second) {
    return {.min = std::min(first.min, second.min),
            .max = std::max(first.max, second.max),
            .signedMin = std::min(first.signedMin, second.signedMin),
            .signedMax = std::max(first.signedMax, second.signedMax),
            .zeros = first.zeros & second.zeros,
            .ones = first.ones & second.ones,
            .type = first.type};
}

// Two true ranges of a value can contradict each other only in code that never runs. Any answer is right there, and
// giving the first spares every caller a test for an empty range.
Range both(const Range& first, const Range& second) {
    const Range common = normalized({.min = std::max(first.min, second.min),
                                     .max = std::min(first.max, second.max),
                                     .signedMin = std::max(first.signedMin, second.signedMin),
                                     .signedMax = std::min(first.signedMax, second.signedMax),
                                     .zeros = first.zeros | second.zeros,
                                     .ones = first.ones | second.ones,
                                     .type = first.type});
    return isEmpty(common) ? first : common;
}

Range constrain(const Range& range, Relation relation, const Range& other) {
    if (relation == Relation::Equal) return both(range, other);
    if (relation == Relation::NotEqual) return other.isConstant() ? both(range, without(range, other)) : range;

    // x < y shows that x is at most the largest y, less one. both() keeps the old bound if that is tighter, and carries
    // the new one over to the other views.
    Range limited = range;
    const int gap = isStrict(relation) ? 1 : 0;
    if (isUpperBound(relation) && isSigned(relation))
        limited.signedMax = other.signedMax - gap;
    else if (isUpperBound(relation))
        limited.max = other.max - gap;
    else if (isSigned(relation))
        limited.signedMin = other.signedMin + gap;
    else
        limited.min = other.min + gap;
    return both(range, limited);
}

std::optional<bool> decide(Relation relation, const Range& left, const Range& right) {
    if (!isOrder(relation)) {
        const bool asksEqual = relation == Relation::Equal;
        if (left.isConstant() && right.isConstant()) return (left.min == right.min) == asksEqual;
        if (areDisjoint(left, right)) return !asksEqual;
        return std::nullopt;
    }
    if (!isUpperBound(relation)) return decide(mirrored(relation), right, left);

    // left < right is left + 1 <= right. It always holds if it does for the least favourable pair of values, and never
    // if it fails for the most favourable.
    const int gap = isStrict(relation) ? 1 : 0;
    if (isSigned(relation)) {
        if (left.signedMax + gap <= right.signedMin) return true;
        if (left.signedMin + gap > right.signedMax) return false;
    } else {
        if (left.max + gap <= right.min) return true;
        if (left.min + gap > right.max) return false;
    }
    return std::nullopt;
}

Range apply(Op op, Type result, const Range& left, const Range& right) {
    // Constants fold exactly, which the rules below would not always manage.
    const bool isUnary = kOps[index(op)].operands == 1;
    if (left.isConstant() && (isUnary || right.isConstant()))
        if (const std::optional<uint64_t> value = evaluate(op, result, left.type, left.min, right.min))
            return Range::exactly(result, *value);

    if (has(op, Compares)) {
        constexpr Range kAnyBool{.min = 0, .max = 1, .signedMin = 0, .signedMax = 1, .zeros = 0xfe, .type = Type::I8};
        const std::optional<bool> known = decide(relationOf(op), left, right);
        if (!known) return kAnyBool;
        return Range::exactly(result, *known ? 1 : 0);
    }

    switch (op) {
        case Op::Add: return sum(result, left, right);
        case Op::Sub: return difference(result, left, right);
        case Op::Mul: return product(left, right);
        case Op::UDiv:
        case Op::SDiv:
        case Op::URem:
        case Op::SRem: return quotientOrRemainder(op, left, right);
        case Op::And:
        case Op::Or:
        case Op::Xor: return bitwise(op, result, left, right);
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: return shifted(op, left, right);

        // An extension keeps the known low bits. What is known of the new ones follows from the bounds.
        case Op::ZExt: return withBits(Range::between(result, left.min, left.max), left.zeros, left.ones);
        case Op::SExt: return withBits(Range::between(result, left.signedMin, left.signedMax), left.zeros, left.ones);
        case Op::Trunc: return extracted(result, left, 0);
        case Op::High: return extracted(result, left, bitsOf(result));
        case Op::Concat: return concatenated(result, left, right);
        default: return Range::full(result);
    }
}

}  // namespace poly8::analysis
