// Rewrites the operations that the 68000 does slowly as others: multiplications and divisions by constants (Granlund
// and Montgomery, "Division by invariant integers").
#include <bit>
#include <map>

#include "backends/analysis/function/range_analysis.hpp"
#include "backends/analysis/program/effects.hpp"
#include "backends/ir/edit.hpp"
#include "backends/m68k/passes.hpp"

namespace poly8::m68k {
namespace {

using ir::Op;
using ir::Type;
using ir::ValueId;

// x * factor, by Horner's rule from the top digit down: shift, then add or subtract x.
struct Digit {
    uint32_t shift = 0;
    int sign = 0;
};

std::vector<Digit> digitsOf(uint64_t factor, bool maySubtract) {
    std::vector<Digit> digits;
    while (factor != 1) {
        Digit digit;
        if (factor % 2 != 0) digit.sign = maySubtract && factor % 4 == 3 && factor != 3 ? -1 : 1;
        factor -= static_cast<uint64_t>(digit.sign);
        digit.shift = static_cast<uint32_t>(std::countr_zero(factor));
        factor >>= digit.shift;
        digits.insert(digits.begin(), digit);
    }
    return digits;
}

Price priceOfDigits(const std::vector<Digit>& digits, Type type) {
    const uint32_t addition = type == Type::I32 ? 8 : 4;
    Price price{4, 2};
    for (const Digit& digit : digits) {
        price.cycles +=
            std::min(addition * digit.shift, addition / 2 + 4 + 2 * digit.shift) + (digit.sign != 0 ? addition : 0);
        price.bytes += (digit.shift > 8 ? 4 : 2) + (digit.sign != 0 ? 2 : 0);
    }
    return price;
}

class Expander {
public:
    Expander(const ir::Module& whole, ir::Function& code)
        : module(whole),
          function(code),
          forSpeed(whole.settings.optimization == Optimization::Speed),
          replacements(code.values.size(), ValueId::None) {}

    void run() {
        const analysis::Dominators dominators(function);
        const analysis::Loops loops(function, dominators);
        const analysis::Ranges known(module, function, dominators, loops);
        ranges = &known;
        for (const ir::BlockId block : function.blockIds()) {
            output.clear();
            quotients.clear();
            for (const ValueId id : std::vector(function[block].code)) {
                original = function[id];
                const ValueId replacement = expand();
                if (replacement == ValueId::None) output.push_back(id);
                replacements[index(id)] = replacement;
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
    ValueId binary(Op op, ValueId left, ValueId right) { return add(op, typeOf(left), {left, right}); }
    ValueId with(Op op, ValueId left, uint64_t constant) {
        return binary(op, left, function.constant(typeOf(left), constant));
    }
    ValueId shift(Op op, ValueId value, uint32_t count) {
        return count == 0 ? value : binary(op, value, function.constant(Type::I8, count));
    }
    analysis::Range rangeOf(ValueId value) const { return ranges->at(value, original.block); }

    ValueId expand() {
        if (analysis::isAccess(original)) return ValueId::None;
        if (original.operands.size() != 2 || !isInteger(original.type)) return ValueId::None;
        if (original.op == Op::Mul && function.isConstant(original.operands[0]))
            std::swap(original.operands[0], original.operands[1]);
        if (!function.isConstant(original.operands[1])) return ValueId::None;
        const ValueId value = original.operands[0];
        const uint64_t constant = function.constantOf(original.operands[1]);
        switch (original.op) {
            case Op::Mul: return multiply(value, constant);
            case Op::UDiv:
            case Op::SDiv: return quotient(value, constant, original.op == Op::SDiv);
            case Op::URem:
            case Op::SRem: return remainder(value, constant, original.op == Op::SRem);
            default: return ValueId::None;
        }
    }

    // None if the instruction is better.
    ValueId multiply(ValueId value, uint64_t factor) {
        const Type type = typeOf(value);
        if (factor == 0) return function.constant(type, 0);
        const int64_t asSigned = ir::signedValue(type, factor);
        const auto magnitude = static_cast<uint64_t>(std::abs(asSigned));
        const auto cost = [&](Price price) {
            return forSpeed ? price.cycles + price.bytes : 16 * price.bytes + price.cycles / 16;
        };
        const std::vector<Digit> digits =
            std::min(digitsOf(magnitude, false), digitsOf(magnitude, true), [&](const auto& first, const auto& second) {
                return cost(priceOfDigits(first, type)) < cost(priceOfDigits(second, type));
            });
        const bool isNarrow = type != Type::I32 || (factor <= 0xffff && rangeOf(value).fitsUnsigned(Type::I16)) ||
                              (fitsWord(asSigned) && rangeOf(value).fitsSigned(Type::I16));
        const Price direct = isNarrow ? Price{44 + 2U * std::popcount(factor & 0xffff), 4} : Price{240, 10};
        if (!(digits.empty() || (digits.size() == 1 && digits[0].sign == 0)) &&
            cost(direct) <= cost(priceOfDigits(digits, type)))
            return ValueId::None;
        ValueId product = value;
        for (const Digit& digit : digits) {
            product = shift(Op::Shl, product, digit.shift);
            if (digit.sign != 0) product = binary(digit.sign > 0 ? Op::Add : Op::Sub, product, value);
        }
        return asSigned < 0 ? binary(Op::Sub, function.constant(type, 0), product) : product;
    }

    ValueId quotient(ValueId value, uint64_t divisor, bool isSigned) {
        const auto [entry, isNew] = quotients.try_emplace({value, divisor, isSigned}, ValueId::None);
        if (!isNew || divisor == 0) return entry->second;
        const Type type = typeOf(value);
        const analysis::Range range = rangeOf(value);
        if (isSigned && ir::signedValue(type, divisor) < 0) return ValueId::None;
        const bool mayBeNegative = isSigned && !range.isNonNegative();
        if (std::has_single_bit(divisor) && (forSpeed || type == Type::I32 || !mayBeNegative)) {
            const auto count = static_cast<uint32_t>(std::countr_zero(divisor));
            if (!mayBeNegative) return entry->second = shift(Op::LShr, value, count);
            // A negative number is first raised by divisor - 1, so that it rounds towards zero.
            const ValueId bias = with(Op::And, shift(Op::AShr, value, bitsOf(type) - 1), divisor - 1);
            return entry->second = shift(Op::AShr, binary(Op::Add, value, bias), count);
        }
        if (!forSpeed || mayBeNegative || range.max > 0xffff) return ValueId::None;
        return entry->second = byReciprocal(value, divisor, static_cast<uint64_t>(range.max));
    }

    // x / d  ->  (x * m) >> (16 + s), where m is 2^(16 + s) / d rounded up, if that fits a word and is exact so far.
    ValueId byReciprocal(ValueId value, uint64_t divisor, uint64_t largest) {
        const Type type = typeOf(value);
        for (const uint32_t before : {0U, static_cast<uint32_t>(std::countr_zero(divisor))}) {
            for (uint32_t after = 0; after < 16; ++after) {
                const uint64_t power = uint64_t{1} << (16 + after);
                const uint64_t rest = divisor >> before;
                const uint64_t factor = (power + rest - 1) / rest;
                if (factor > 0xffff || (factor * rest - power) * (largest >> before) >= power) continue;
                const ValueId reduced = shift(Op::LShr, value, before);
                const ValueId product =
                    with(Op::Mul, type == Type::I32 ? reduced : add(Op::ZExt, Type::I32, {reduced}), factor);
                const ValueId result = shift(Op::LShr, add(Op::High, Type::I16, {product}), after);
                return type == Type::I16 ? result : add(type == Type::I8 ? Op::Trunc : Op::ZExt, type, {result});
            }
        }
        return ValueId::None;
    }

    ValueId remainder(ValueId value, uint64_t divisor, bool isSigned) {
        if (std::has_single_bit(divisor) && (!isSigned || rangeOf(value).isNonNegative()))
            return with(Op::And, value, divisor - 1);
        const ValueId whole = quotient(value, divisor, isSigned);
        if (whole == ValueId::None) return ValueId::None;
        const ValueId product = multiply(whole, divisor);
        return binary(Op::Sub, value, product != ValueId::None ? product : with(Op::Mul, whole, divisor));
    }

    const ir::Module& module;
    ir::Function& function;
    const bool forSpeed;
    const analysis::Ranges* ranges = nullptr;
    std::vector<ValueId> replacements;
    std::vector<ValueId> output;
    ir::Instruction original;
    std::map<std::tuple<ValueId, uint64_t, bool>, ValueId> quotients;
};

}  // namespace

void expandOperations(ir::Module& module, ir::Function& function) { Expander(module, function).run(); }

}  // namespace poly8::m68k
