#include "backends/analysis/function/range.hpp"

#include <algorithm>
#include <bit>

#include "backends/ir/evaluate.hpp"

namespace poly8::analysis {
namespace {

int64_t allOnes(Type type) { return static_cast<int64_t>(maskOf(type)); }

uint32_t lowBits(int count) { return static_cast<uint32_t>((uint64_t{1} << std::min(count, 32)) - 1); }

bool isEmpty(const Range& range) {
    return range.min > range.max || range.signedMin > range.signedMax || (range.zeros & range.ones) != 0;
}

// Lets the three views sharpen each other.
Range normalized(Range range) {
    const int64_t mask = allOnes(range.type);
    const int64_t half = mask / 2;
    range.zeros &= mask;
    range.ones &= mask;
    range.min = std::max<int64_t>(range.min, range.ones);
    range.max = std::min<int64_t>(range.max, mask & ~range.zeros);
    if (range.signedMin >= 0 || range.max <= half) {
        range.min = range.signedMin = std::max(range.min, range.signedMin);
        range.max = range.signedMax = std::min(range.max, range.signedMax);
    } else if (range.signedMax < 0 || range.min > half) {
        range.signedMin = std::max(range.signedMin, range.min - mask - 1);
        range.signedMax = std::min(range.signedMax, range.max - mask - 1);
        range.min = range.signedMin + mask + 1;
        range.max = range.signedMax + mask + 1;
    }
    if (range.min > range.max || range.min < 0) return range;
    const uint32_t varying = lowBits(static_cast<int>(std::bit_width(static_cast<uint64_t>(range.min ^ range.max))));
    range.ones |= range.min & ~varying;
    range.zeros |= ~range.min & mask & ~varying;
    return range;
}

Range withBits(Range range, uint32_t zeros, uint32_t ones) {
    Range known = range;
    known.zeros |= zeros;
    known.ones |= ones;
    known = normalized(known);
    return isEmpty(known) ? range : known;
}

Range ofBits(Type type, uint32_t zeros, uint32_t ones) { return withBits(Range::full(type), zeros, ones); }

int knownLowBits(const Range& range) { return std::countr_one(range.zeros | range.ones); }

// The low bits of a sum or difference depend only on the operands' low bits.
Range withLowBits(const Range& range, int count, uint32_t value) {
    return count == 0 ? range : withBits(range, ~value & lowBits(count), value & lowBits(count));
}

Range product(const Range& left, const Range& right) {
    const Type type = left.type;
    const auto [least, most] = std::minmax({left.signedMin * right.signedMin, left.signedMin * right.signedMax,
                                            left.signedMax * right.signedMin, left.signedMax * right.signedMax});
    Range range = most / 2 - least / 2 > allOnes(type) ? Range::full(type) : Range::between(type, least, most);
    if (left.max == 0 || right.max <= INT64_MAX / left.max)
        range = both(range, Range::between(type, left.min * right.min, left.max * right.max));
    return withLowBits(range, std::countr_one(left.zeros) + std::countr_one(right.zeros), 0);
}

Range quotient(Op op, const Range& left, const Range& right) {
    const Type type = left.type;
    if (right.min == 0) return Range::full(type);
    if (op == Op::UDiv) return Range::between(type, left.min / right.max, left.max / right.min);
    if (op == Op::URem) return Range::between(type, 0, std::min(left.max, right.max - 1));
    if (right.signedMin <= 0) return Range::full(type);
    if (op == Op::SDiv)
        return Range::between(type, std::min(left.signedMin / right.min, left.signedMin / right.max),
                              std::max(left.signedMax / right.min, left.signedMax / right.max));
    return Range::between(type, left.signedMin < 0 ? 1 - right.max : 0, left.signedMax > 0 ? right.max - 1 : 0);
}

Range shifted(Op op, const Range& left, const Range& count) {
    const Type type = left.type;
    const auto fewest = static_cast<int>(std::min<int64_t>(count.min, 32));
    const auto most = static_cast<int>(std::min<int64_t>(count.max, 32));
    if (op == Op::AShr)
        return Range::between(type, std::min(left.signedMin >> fewest, left.signedMin >> most),
                              std::max(left.signedMax >> fewest, left.signedMax >> most));
    if (op == Op::LShr) {
        const Range range = Range::between(type, left.min >> most, left.max >> fewest);
        return fewest == most && most < 32 ? withBits(range, left.zeros >> most, left.ones >> most) : range;
    }
    if (most >= 31) return withLowBits(Range::full(type), fewest, 0);
    Range range = Range::between(type, left.min << fewest, left.max << most);
    if (fewest != most) return withLowBits(range, fewest, 0);
    range =
        both(range, Range::between(type, left.signedMin * (int64_t{1} << most), left.signedMax * (int64_t{1} << most)));
    return withBits(range, left.zeros << most | lowBits(most), left.ones << most);
}

Range converted(Op op, Type type, const Range& left, const Range& right) {
    const uint32_t bits = bitsOf(op == Op::High ? type : left.type);
    switch (op) {
        case Op::ZExt: return withBits(Range::between(type, left.min, left.max), left.zeros, left.ones);
        case Op::SExt: return withBits(Range::between(type, left.signedMin, left.signedMax), left.zeros, left.ones);
        case Op::Trunc:
            return withBits(
                both(Range::between(type, left.min, left.max), Range::between(type, left.signedMin, left.signedMax)),
                left.zeros, left.ones);
        case Op::High:
            return withBits(both(Range::between(type, left.min >> bits, left.max >> bits),
                                 Range::between(type, left.signedMin >> bits, left.signedMax >> bits)),
                            left.zeros >> bits, left.ones >> bits);
        default:
            return withBits(Range::between(type, left.min + (right.min << bits), left.max + (right.max << bits)),
                            left.zeros | right.zeros << bits, left.ones | right.ones << bits);
    }
}

}  // namespace

Range Range::full(Type type) {
    if (!isInteger(type)) type = Type::I32;
    const int64_t mask = allOnes(type);
    return {0, mask, -(mask / 2) - 1, mask / 2, 0, 0, type};
}

Range Range::exactly(Type type, uint64_t value) {
    const auto bits = static_cast<uint32_t>(value & maskOf(type));
    const int64_t asSigned = signedValue(type, bits);
    return {bits, bits, asSigned, asSigned, static_cast<uint32_t>(maskOf(type)) & ~bits, bits, type};
}

Range Range::between(Type type, int64_t least, int64_t most) {
    Range range = full(type);
    const int64_t width = most - least;
    if (width >= range.max) return range;
    if (const int64_t first = least & range.max; first + width <= range.max) {
        range.min = first;
        range.max = first + width;
    }
    if (const int64_t first = signedValue(type, least); first + width <= range.signedMax) {
        range.signedMin = first;
        range.signedMax = first + width;
    }
    return normalized(range);
}

Range either(const Range& first, const Range& second) {
    return {std::min(first.min, second.min),
            std::max(first.max, second.max),
            std::min(first.signedMin, second.signedMin),
            std::max(first.signedMax, second.signedMax),
            first.zeros & second.zeros,
            first.ones & second.ones,
            first.type};
}

Range both(const Range& first, const Range& second) {
    const Range common =
        normalized({std::max(first.min, second.min), std::min(first.max, second.max),
                    std::max(first.signedMin, second.signedMin), std::min(first.signedMax, second.signedMax),
                    first.zeros | second.zeros, first.ones | second.ones, first.type});
    return isEmpty(common) ? first : common;
}

Range constrain(const Range& range, Relation relation, const Range& other) {
    if (relation == Relation::Equal) return both(range, other);
    Range limit = range;
    const int gap = isStrict(relation) ? 1 : 0;
    if (relation == Relation::NotEqual) {
        if (!other.isConstant()) return range;
        limit.min += range.min == other.min ? 1 : 0;
        limit.max -= range.max == other.min ? 1 : 0;
        limit.signedMin += range.signedMin == other.signedMin ? 1 : 0;
        limit.signedMax -= range.signedMax == other.signedMin ? 1 : 0;
    } else if (isUpperBound(relation)) {
        (isSigned(relation) ? limit.signedMax : limit.max) = (isSigned(relation) ? other.signedMax : other.max) - gap;
    } else {
        (isSigned(relation) ? limit.signedMin : limit.min) = (isSigned(relation) ? other.signedMin : other.min) + gap;
    }
    return both(range, limit);
}

std::optional<bool> decide(Relation relation, const Range& left, const Range& right) {
    if (!isOrder(relation)) {
        if (left.isConstant() && right.isConstant()) return (left.min == right.min) == (relation == Relation::Equal);
        const bool apart = left.max < right.min || right.max < left.min || left.signedMax < right.signedMin ||
                           right.signedMax < left.signedMin ||
                           ((left.ones & right.zeros) | (left.zeros & right.ones)) != 0;
        return apart ? std::optional(relation == Relation::NotEqual) : std::nullopt;
    }
    if (!isUpperBound(relation)) return decide(mirrored(relation), right, left);
    const int gap = isStrict(relation) ? 1 : 0;
    if (isSigned(relation) ? left.signedMax + gap <= right.signedMin : left.max + gap <= right.min) return true;
    if (isSigned(relation) ? left.signedMin + gap > right.signedMax : left.min + gap > right.max) return false;
    return std::nullopt;
}

Range apply(Op op, Type result, const Range& left, const Range& right) {
    if (left.isConstant() && (right.isConstant() || kOps[index(op)].operands == 1))
        if (const std::optional<uint64_t> value = evaluate(op, result, left.type, left.min, right.min))
            return Range::exactly(result, *value);
    if (has(op, Compares)) {
        const std::optional<bool> known = decide(relationOf(op), left, right);
        return known ? Range::exactly(result, *known ? 1 : 0) : Range{0, 1, 0, 1, 0xfe, 0, Type::I8};
    }
    const int lowKnown = std::min(knownLowBits(left), knownLowBits(right));
    switch (op) {
        case Op::Add:
            return withLowBits(
                both(Range::between(result, left.min + right.min, left.max + right.max),
                     Range::between(result, left.signedMin + right.signedMin, left.signedMax + right.signedMax)),
                lowKnown, left.ones + right.ones);
        case Op::Sub:
            return withLowBits(
                both(Range::between(result, left.min - right.max, left.max - right.min),
                     Range::between(result, left.signedMin - right.signedMax, left.signedMax - right.signedMin)),
                lowKnown, left.ones - right.ones);
        case Op::Mul: return product(left, right);
        case Op::UDiv:
        case Op::SDiv:
        case Op::URem:
        case Op::SRem: return quotient(op, left, right);
        case Op::And:
            return withBits(Range::between(result, 0, std::min(left.max, right.max)), left.zeros | right.zeros,
                            left.ones & right.ones);
        case Op::Or:
            return withBits(
                Range::between(result, std::max(left.min, right.min), std::min(left.max + right.max, allOnes(result))),
                left.zeros & right.zeros, left.ones | right.ones);
        case Op::Xor:
            return ofBits(result, (left.zeros & right.zeros) | (left.ones & right.ones),
                          (left.zeros & right.ones) | (left.ones & right.zeros));
        case Op::Shl:
        case Op::LShr:
        case Op::AShr: return shifted(op, left, right);
        case Op::ZExt:
        case Op::SExt:
        case Op::Trunc:
        case Op::High:
        case Op::Concat: return converted(op, result, left, right);
        default: return Range::full(result);
    }
}

}  // namespace poly8::analysis
