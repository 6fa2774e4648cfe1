// The transfer functions of ranges, on which the simplifier rests, against the values that operations really give.
#include <catch2/catch.hpp>
#include <random>

#include "backends/analysis/function/integer_range.hpp"
#include "backends/ir/evaluate.hpp"

using namespace poly8::analysis;

namespace {

bool holds(const Range& range, uint64_t bits) {
    const auto value = static_cast<int64_t>(bits);
    const int64_t asSigned = signedValue(range.type, bits);
    return range.min <= value && value <= range.max && range.signedMin <= asSigned && asSigned <= range.signedMax &&
           (bits & range.zeros) == 0 && (bits & range.ones) == range.ones;
}

}  // namespace

TEST_CASE("the range of a result holds the result") {
    std::mt19937_64 random(1);
    // A number, often near a power of two, in a range that it shares with one more.
    const auto pick = [&](Type type) {
        const auto number = [&] {
            return ((random() % 2 << random() % 33) + (random() >> (31 + random() % 33)) - 2) & maskOf(type);
        };
        const uint64_t value = number();
        return std::pair(value, either(Range::exactly(type, value), Range::exactly(type, number())));
    };
    std::vector<Op> operations;
    for (size_t at = 0; at < std::size(kOps); ++at)
        if (isIntegerOperation(static_cast<Op>(at))) operations.push_back(static_cast<Op>(at));

    for (int round = 0; round < 200000; ++round) {
        const Op op = operations[random() % operations.size()];
        const bool widens = op == Op::ZExt || op == Op::SExt || op == Op::Concat;
        const bool narrows = op == Op::Trunc || op == Op::High;
        const auto type = static_cast<Type>((narrows ? 2 : 1) + random() % (widens || narrows ? 2 : 3));
        const Type result =
            has(op, Compares) ? Type::I8 : static_cast<Type>(index(type) + (widens ? 1 : 0) - (narrows ? 1 : 0));
        const auto [left, leftRange] = pick(type);
        const auto [right, rightRange] = pick(has(op, Shifts) ? Type::I8 : type);
        const std::optional<uint64_t> value = evaluate(op, result, type, left, right);
        if (value && !holds(apply(op, result, leftRange, rightRange), *value))
            FAIL(kOps[index(op)].text << " " << left << " " << right);
    }
    SUCCEED();
}
