// Replaces multiplications and divisions by constants with quicker operations, on the IR. On the 68000 a mulu takes up
// to 70 cycles and a divu up to 140, and for longs there is only a library routine. A word add takes 4.
//
//     x * 10   ->  ((x << 2) + x) << 1
//     x / 8    ->  x >> 3                            with a correction if x may be negative
//     x / 10   ->  (x * 52429) >> 19                 for speed, if x is an unsigned word
//     x % 8    ->  x & 7
//     x % 10   ->  x - (x / 10) * 10                 where the quotient can be expanded
//
// The third is from Granlund and Montgomery, "Division by invariant integers using multiplication". No simplifier runs
// after this pass. It runs at every level of optimization, and only -O2 counts as for speed.
//
// Constants, and the `min` and `max` of a range, are unsigned bit patterns; signedValue() reads one with its sign. High
// is the upper half of a value. The *helper* is the library routine for longs.
#include <algorithm>
#include <bit>
#include <map>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/ir/edit.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

constexpr uint32_t kWordBits = 16;

// The product of two longs by the run-time helper, with the moves of its arguments, roughly.
constexpr Price kMultiplyHelper{.cycles = 240, .bytes = 10};

// For speed, a cycle and a byte each weigh 1. Otherwise a byte weighs this much, and so many cycles weigh 1, so that
// time only breaks ties. The weights are heuristics.
constexpr uint32_t kSizeBias = 16;

// A product is built by Horner's rule, from the factor's top bit down. Each digit shifts what there is so far, and then
// adds x, subtracts it, or does neither.
struct Digit {
    uint32_t shift = 0;
    int sign = 0;  // 1, -1 or 0
};

enum class Recoding : uint8_t {
    Binary,  // 7x = ((x << 1) + x << 1) + x
    Signed,  // 7x = (x << 3) - x: a run of ones takes one subtraction
};

// The factor is not 0. The digits are found from the low end, by undoing them until only the top 1 is left.
std::vector<Digit> digitsOf(uint64_t factor, Recoding recoding) {
    std::vector<Digit> digits;
    while (factor != 1) {
        // A factor that ends in two ones is 1 less than a rounder one: 7 = 8 - 1. But 3 is better as 2 + 1 than as 4 -
        // 1, whose shift is longer.
        const bool endsRunOfOnes = factor % 4 == 3 && factor != 3;
        Digit digit;
        if (factor % 2 != 0) digit.sign = recoding == Recoding::Signed && endsRunOfOnes ? -1 : 1;

        factor -= static_cast<uint64_t>(digit.sign);
        digit.shift = static_cast<uint32_t>(std::countr_zero(factor));
        factor >>= digit.shift;
        digits.insert(digits.begin(), digit);
    }
    return digits;
}

Price priceOfDigits(const std::vector<Digit>& digits, Type type) {
    const uint32_t addCycles = type == Type::I32 ? 8 : 4;
    const uint32_t shiftBaseCycles = type == Type::I32 ? 8 : 6;  // and 2 for each place
    constexpr uint32_t kInstructionBytes = 2;

    // x is copied first, since it is needed again.
    Price price = kRegisterMove;
    for (const Digit& digit : digits) {
        // A short shift is done by adding the value to itself, and a long one needs a moveq for its count.
        price.cycles += std::min(addCycles * digit.shift, shiftBaseCycles + 2 * digit.shift);
        price.bytes += digit.shift > kLargestQuick ? 2 * kInstructionBytes : kInstructionBytes;
        if (digit.sign == 0) continue;

        price.cycles += addCycles;
        price.bytes += kInstructionBytes;
    }
    return price;
}

// mulu #factor takes a little over 40 cycles, and 2 more for each 1 in the factor.
Price priceOfInstruction(uint64_t factor) { return {44 + 2U * std::popcount(factor & UINT16_MAX), 4}; }

// Each block's code is written anew. The functions that expand give the value that replaces the instruction at hand, or
// ValueId::None, with nothing added, if that is better as it is.
class Expander {
public:
    Expander(const ir::Module& module, ir::Function& function)
        : function(function),
          forSpeed(module.settings.optimization == Optimization::Speed),
          dominators(function),
          loops(function, dominators),
          ranges(module, function, dominators, loops) {}

    void run() {
        std::vector<ValueId> replacements(function.values.size(), ValueId::None);
        for (const ir::BlockId block : function.blockIds()) {
            output.clear();
            quotients.clear();
            for (const ValueId id : function[block].code) {
                if (has(function[id].op, ir::MultipliesOrDivides)) replacements[index(id)] = expand(id);
                if (replacements[index(id)] == ValueId::None) output.push_back(id);
            }
            function[block].code = output;
        }
        ir::replaceUses(function, replacements);
    }

private:
    ValueId add(Op op, Type type, std::vector<ValueId> operands) {
        return output.emplace_back(function.add({.op = op,
                                                 .type = type,
                                                 .block = original.block,
                                                 .inlinedAt = original.inlinedAt,
                                                 .span = original.span,
                                                 .operands = std::move(operands)}));
    }

    Type typeOf(ValueId value) const { return function[value].type; }
    analysis::Range rangeOf(ValueId value) const { return ranges.at(value, original.block); }
    ValueId binary(Op op, ValueId left, ValueId right) { return add(op, typeOf(left), {left, right}); }

    ValueId withConstant(Op op, ValueId left, uint64_t constant) {
        return binary(op, left, function.constant(typeOf(left), constant));
    }

    ValueId shift(Op op, ValueId value, uint32_t count) {
        return count == 0 ? value : binary(op, value, function.constant(Type::I8, count));
    }

    uint32_t costOf(Price price) const {
        return forSpeed ? price.cycles + price.bytes : kSizeBias * price.bytes + price.cycles / kSizeBias;
    }

    ValueId expand(ValueId id) {
        // `original` is a copy, because adding instructions invalidates references to them.
        original = function[id];
        ValueId value = original.operands[0];
        ValueId other = original.operands[1];

        // At -O0 no simplifier has put the constant on the right.
        if (original.op == Op::Mul && function.isConstant(value)) std::swap(value, other);
        if (!function.isConstant(other)) return ValueId::None;

        const uint64_t constant = function.constantOf(other);
        if (original.op == Op::Mul) return multiply(value, constant);

        const bool isSigned = original.op == Op::SDiv || original.op == Op::SRem;
        const Division division{value, constant, isSigned};
        return original.op == Op::UDiv || original.op == Op::SDiv ? quotientOf(division) : remainderOf(division);
    }

    // By one mulu or muls for a byte or a word, and for a long if both factors fit an unsigned word, or both a signed
    // one, as selection will find too. Otherwise by the helper.
    Price priceOfMultiplying(ValueId value, uint64_t factor) const {
        const Type type = typeOf(value);
        if (type != Type::I32) return priceOfInstruction(factor);

        const bool areUnsignedWords = factor <= UINT16_MAX && rangeOf(value).fitsUnsigned(Type::I16);
        const bool areSignedWords = fitsWord(ir::signedValue(type, factor)) && rangeOf(value).fitsSigned(Type::I16);
        return areUnsignedWords || areSignedWords ? priceOfInstruction(factor) : kMultiplyHelper;
    }

    ValueId multiply(ValueId value, uint64_t factor) {
        const Type type = typeOf(value);
        if (factor == 0) return function.constant(type, 0);

        // x * -3  ->  -(x * 3), since a small negative number is nearly all ones.
        const int64_t signedFactor = ir::signedValue(type, factor);
        const auto magnitude = static_cast<uint64_t>(std::abs(signedFactor));
        const auto costOfDigits = [&](const std::vector<Digit>& each) { return costOf(priceOfDigits(each, type)); };
        const std::vector<Digit> plain = digitsOf(magnitude, Recoding::Binary);
        const std::vector<Digit> recoded = digitsOf(magnitude, Recoding::Signed);
        const std::vector<Digit>& digits = costOfDigits(recoded) < costOfDigits(plain) ? recoded : plain;

        // A power of two always becomes a shift, whatever the prices say: that of the digits includes a copy of x,
        // which a single shift does not need.
        if (!std::has_single_bit(magnitude) && costOf(priceOfMultiplying(value, factor)) <= costOfDigits(digits))
            return ValueId::None;

        ValueId product = value;
        for (const Digit& digit : digits) {
            product = shift(Op::Shl, product, digit.shift);
            if (digit.sign != 0) product = binary(digit.sign > 0 ? Op::Add : Op::Sub, product, value);
        }
        return signedFactor < 0 ? binary(Op::Sub, function.constant(type, 0), product) : product;
    }

    struct Division {
        ValueId dividend;
        uint64_t divisor;
        bool isSigned;

        auto operator<=>(const Division&) const = default;
    };

    // x / 10 and x % 10 often stand together, and then share the quotient. Only one block's are kept, since an earlier
    // instruction there surely dominates a later one.
    ValueId quotientOf(const Division& division) {
        const auto [entry, isNew] = quotients.try_emplace(division, ValueId::None);
        if (isNew) entry->second = divide(division);
        return entry->second;
    }

    ValueId divide(const Division& division) {
        const auto [value, divisor, isSigned] = division;
        const Type type = typeOf(value);

        // Zero and negative divisors are rare, and are left to the instruction or its helper.
        if (divisor == 0 || (isSigned && ir::signedValue(type, divisor) < 0)) return ValueId::None;

        const analysis::Range range = rangeOf(value);
        const bool mayBeNegative = isSigned && !range.isNonNegative();
        if (std::has_single_bit(divisor)) {
            const auto count = static_cast<uint32_t>(std::countr_zero(divisor));
            if (!mayBeNegative) return shift(Op::LShr, value, count);

            // The correction is quicker than a divs but longer, so for size it is used only for a long, which would
            // else call the helper.
            if (forSpeed || type == Type::I32) return shiftTowardsZero(value, count);
        }

        // The reciprocal is longer than a divu, and is made with mulu, which takes only an unsigned word. A byte or a
        // long that is known to fit one will do.
        if (!forSpeed || mayBeNegative || range.max > UINT16_MAX) return ValueId::None;
        return byReciprocal(value, divisor, static_cast<uint64_t>(range.max));
    }

    // x / 8  ->  (x + (x < 0 ? 7 : 0)) >> 3. The shift alone would round a negative number down, and not towards zero.
    ValueId shiftTowardsZero(ValueId value, uint32_t count) {
        const ValueId sign = shift(Op::AShr, value, bitsOf(typeOf(value)) - 1);
        const ValueId bias = withConstant(Op::And, sign, (uint64_t{1} << count) - 1);
        return shift(Op::AShr, binary(Op::Add, value, bias), count);
    }

    // x / d  ->  (x * m) >> (16 + s), where m is 2^(16 + s) / d, rounded up. The shift by 16 is only a swap.
    //
    // Rounding makes m * d too large by some e, and so the quotient too large by x * e / (d * 2^(16 + s)). That cannot
    // reach the next whole number while x * e < 2^(16 + s). The search is for the least s that is so exact for the
    // largest x, with an m that fits a word. If there is none, an even divisor gets a second try, with its factors of
    // two shifted out of x beforehand, which makes x smaller.
    ValueId byReciprocal(ValueId value, uint64_t divisor, uint64_t largest) {
        for (const uint32_t before : {0U, static_cast<uint32_t>(std::countr_zero(divisor))}) {
            const uint64_t rest = divisor >> before;
            for (uint32_t after = 0; after < kWordBits; ++after) {
                const uint64_t power = uint64_t{1} << (kWordBits + after);
                const uint64_t factor = (power + rest - 1) / rest;
                const uint64_t excess = factor * rest - power;
                if (factor <= UINT16_MAX && excess * (largest >> before) < power)
                    return scaledProduct(shift(Op::LShr, value, before), factor, after);
            }
        }
        return ValueId::None;
    }

    // (value * factor) >> (16 + count), in the value's own type. Both factors fit an unsigned word, so selection makes
    // the long product one mulu.
    ValueId scaledProduct(ValueId value, uint64_t factor, uint32_t count) {
        const Type type = typeOf(value);
        const ValueId wide = type == Type::I32 ? value : add(Op::ZExt, Type::I32, {value});
        const ValueId product = withConstant(Op::Mul, wide, factor);
        const ValueId word = shift(Op::LShr, add(Op::High, Type::I16, {product}), count);

        if (type == Type::I16) return word;
        return add(type == Type::I8 ? Op::Trunc : Op::ZExt, type, {word});
    }

    ValueId remainderOf(const Division& division) {
        // A signed remainder has the dividend's sign, which a mask would lose.
        const auto [value, divisor, isSigned] = division;
        if (std::has_single_bit(divisor) && (!isSigned || rangeOf(value).isNonNegative()))
            return withConstant(Op::And, value, divisor - 1);

        // The division instruction gives the remainder too, so it stays if the quotient needs it.
        const ValueId quotient = quotientOf(division);
        if (quotient == ValueId::None) return ValueId::None;

        // The quotient is newer than the range analysis, so a long's product is priced as if it needed the helper.
        ValueId product = multiply(quotient, divisor);
        if (product == ValueId::None) product = withConstant(Op::Mul, quotient, divisor);
        return binary(Op::Sub, value, product);
    }

    ir::Function& function;
    const bool forSpeed;
    const analysis::Dominators dominators;
    const analysis::Loops loops;
    const analysis::Ranges ranges;

    ir::Instruction original;               // the one that is being expanded
    std::vector<ValueId> output;            // the new code of its block
    std::map<Division, ValueId> quotients;  // those in that block so far
};

}  // namespace

void expandOperations(const ir::Module& module, ir::Function& function) { Expander(module, function).run(); }

}  // namespace poly8::m68k
