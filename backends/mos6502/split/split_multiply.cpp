// Multiplication and division: shifts and additions for constants, and else the narrowest helper that the operands'
// ranges allow. A division gives its quotient and then its remainder, and both are remembered.
#include <bit>

#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {
namespace {

struct Digit {
    uint32_t position = 0;
    bool negative = false;
};

// The highest first. With `signedDigits`, a run of ones becomes a difference.
std::vector<Digit> digitsOf(uint64_t factor, uint32_t bits, bool signedDigits) {
    std::vector<Digit> digits;
    for (uint32_t position = 0; position < bits; ++position, factor /= 2) {
        if (factor % 2 == 0) continue;
        const bool negative = signedDigits && factor % 4 == 3 && position + 1 < bits;
        digits.insert(digits.begin(), {position, negative});
        if (negative) ++factor;
    }
    return digits;
}

// Roughly in bytes of code.
size_t costOf(const std::vector<Digit>& digits, size_t size) {
    const size_t perShift = 2 * size - 1;
    const size_t perAddition = size == 1 ? 3 : 5 * size;
    size_t cost = perAddition * (digits.size() - (digits[0].negative ? 0 : 1));
    for (size_t i = 0; i < digits.size(); ++i) {
        const uint32_t gap = (digits[i].position - (i + 1 < digits.size() ? digits[i + 1].position : 0)) % 8;
        cost += perShift * std::min(gap, 10 - gap);
    }
    return cost;
}

Bytes joined(Bytes first, const Bytes& second) {
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

Bytes slice(const Bytes& bytes, size_t first, size_t count) {
    const auto begin = bytes.begin() + static_cast<ptrdiff_t>(first);
    return {begin, begin + static_cast<ptrdiff_t>(count)};
}

}  // namespace

Bytes Splitter::callHelper(Helper helper, const Bytes& a, const Bytes& b) {
    constexpr float kUsesPerCall = 12;
    const HelperRoutine& called = context.helpers.routine(helper, context.pools[ir::index(functionId)]);
    for (const Address cell : called.cells) context.noteUse(cell.symbol, 2, runs() * kUsesPerCall);
    Op op{.code = Code::Call};
    Call call{.target = {called.symbol},
              .written = called.convention.written,
              .clobbers = called.convention.clobbers,
              .allowsTailCall = !routine.pinned};
    send(called.convention.parameters, joined(a, b), op, call);
    return receive(called.convention.results, op, std::move(call));
}

std::optional<Bytes> Splitter::multiplyByConstant(const Bytes& bytes, uint64_t factor) {
    const size_t size = bytes.size();
    if (factor == 0) return Bytes(size, 0);
    const auto bits = static_cast<uint32_t>(8 * size);
    std::vector<Digit> digits = digitsOf(factor, bits, false);
    if (const auto other = digitsOf(factor, bits, true); costOf(other, size) < costOf(digits, size)) digits = other;
    const size_t allowance = isVeryHot() ? 60 * size : isHot() ? 30 * size : 14 * size + 2;
    if (costOf(digits, size) > allowance) return {};
    // The bits that the later shifts push out are never computed.
    Bytes product(size, 0);
    for (size_t i = 0; i < digits.size(); ++i) {
        product = digits[i].negative ? builder.subtract(product, bytes) : builder.add(product, bytes);
        product = builder.shiftLeft(product, digits[i].position - (i + 1 < digits.size() ? digits[i + 1].position : 0));
    }
    return product;
}

// x * x = (2 * |x|)^2 / 4, for x from -127 to 127.
Bytes Splitter::square(Value value, const analysis::Range& range) {
    const Carried doubled = builder.rotateLeft(value, 0);
    Value index = doubled.result;
    if (range.signedMin < 0)
        index =
            choose([&](BlockId clear, BlockId set) { builder.branchCarry(doubled.carry, clear, set); },
                   [&] { return Bytes{doubled.result}; }, [&] { return builder.subtract({0}, {doubled.result}); })[0];
    Bytes product;
    for (const bool high : {false, true}) {
        const auto count = static_cast<uint32_t>(2 * std::max(range.signedMax, -range.signedMin) + 1);
        const ir::SymbolId table = context.helpers.quarterSquares(high, count);
        product.push_back(
            builder.load({.address = {table}, .index = index, .extent = {.object = table, .origin = table}}));
    }
    return product;
}

Bytes Splitter::multiplyUnsigned(const Bytes& a, const Bytes& b) {
    const size_t size = a.size();
    const bool byTable = isVeryHot() || (isHot() && size <= 2 && context.helpers.hasSquares());
    if (size == 1) return callHelper(byTable ? Helper::Multiply8ByTable : Helper::Multiply8, a, b);
    const size_t longest = std::max(significantCount(a), significantCount(b));
    if (longest == 1)
        return resized(callHelper(byTable ? Helper::Multiply8To16ByTable : Helper::Multiply8To16, {a[0]}, {b[0]}),
                       size);
    if (size == 2) return callHelper(byTable ? Helper::Multiply16ByTable : Helper::Multiply16, a, b);
    if (!byTable) return callHelper(Helper::Multiply32, a, b);
    Bytes product(size, 0);
    for (size_t place = 0; place < size; ++place)
        for (size_t i = 0; i <= place; ++i) {
            if (a[i] == 0 || b[place - i] == 0) continue;
            const Helper helper = place + 1 == size ? Helper::Multiply8ByTable : Helper::Multiply8To16ByTable;
            product = builder.add(product,
                                  resized(joined(Bytes(place, 0), callHelper(helper, {a[i]}, {b[place - i]})), size));
        }
    return product;
}

Bytes Splitter::multiply(const ir::Instruction& instruction) {
    ir::ValueId left = instruction.operands[0];
    ir::ValueId right = instruction.operands[1];
    // The helpers' loops end with the second operand's bits.
    if (function.isConstant(left) || (!function.isConstant(right) && rangeOf(left).max < rangeOf(right).max))
        std::swap(left, right);
    const Bytes a = sharpBytesOf(left);
    const Bytes b = sharpBytesOf(right);
    if (function.isConstant(right))
        if (std::optional<Bytes> product = multiplyByConstant(a, function.constantOf(right))) return *product;
    const analysis::Range first = rangeOf(left);
    const analysis::Range second = rangeOf(right);
    if (!isVeryHot() || a.size() == 1 || !first.fitsSigned(ir::Type::I8) || !second.fitsSigned(ir::Type::I8))
        return multiplyUnsigned(a, b);
    if (left == right && first.signedMin > -128) return resized(square(a[0], first), a.size());
    Bytes product = callHelper(Helper::SignedMultiply8To16ByTable, {builder.bitwise(Code::Xor, a[0], 128)},
                               {builder.bitwise(Code::Xor, b[0], 128)});
    product.resize(a.size(), builder.signFill(product[1]));
    return product;
}

// Long division in a straight line, by a literal up to 128, or of one byte.
Bytes Splitter::divideByByte(const Bytes& bytes, Value divisor) {
    Bytes quotient(bytes.size(), 0);
    Value rest = bytes.back();
    for (int bit = std::countl_zero(static_cast<uint8_t>(divisor)); bit >= 0; --bit) {
        const Carried step = builder.reduce(rest, divisor << bit);
        rest = step.result;
        quotient.back() = builder.rotateLeft(quotient.back(), step.carry, false).result;
    }
    for (size_t i = bytes.size() - 1; i-- > 0;) {
        Carried shifted = builder.rotateLeft(bytes[i], 0);
        for (int bit = 0; bit < 8; ++bit) {
            const Carried step = builder.reduce(builder.rotateLeft(rest, shifted.carry, false).result, divisor);
            rest = step.result;
            shifted = builder.rotateLeft(shifted.result, step.carry, bit < 7);
        }
        quotient[i] = shifted.result;
    }
    return joined(quotient, {rest});
}

Bytes Splitter::divideUnsigned(const Bytes& a, const Bytes& b) {
    const size_t size = a.size();
    const size_t dividend = significantCount(a);
    const size_t divisor = significantCount(b);
    const auto widened = [&](const Bytes& both, size_t quotient) {
        return joined(resized(slice(both, 0, quotient), size),
                      resized(slice(both, quotient, both.size() - quotient), size));
    };
    if (divisor == 1 && isLiteral(b[0]) && b[0] != 0) {
        constexpr Value kFewSteps = 64;
        if (dividend == 1 ? isHot() || b[0] >= kFewSteps : dividend == 2 && b[0] <= 128 && isVeryHot())
            return widened(divideByByte(resized(a, dividend), b[0]), dividend);
    }
    const bool quick = context.forSpeed;
    if (size == 1) return callHelper(Helper::Divide8, a, b);
    // A narrower quotient would not be all ones after a division by zero.
    const bool isNonZero = std::ranges::any_of(b, [&](Value byte) { return builder.bounds(byte).least > 0; });
    const size_t width = isNonZero ? std::max(dividend, divisor) : size;
    if (width == 1) return widened(callHelper(Helper::Divide8, {a[0]}, {b[0]}), 1);
    if (width > 2) return callHelper(quick ? Helper::QuickDivide32 : Helper::Divide32, a, b);
    if (divisor == 1)
        return widened(callHelper(quick ? Helper::QuickDivide16By8 : Helper::Divide16By8, resized(a, 2), {b[0]}), 2);
    return widened(callHelper(quick ? Helper::QuickDivide16 : Helper::Divide16, resized(a, 2), resized(b, 2)), 2);
}

// A negative dividend is first raised by the divisor less one, so that the shift rounds towards zero.
Bytes Splitter::divideSignedByPowerOfTwo(const Bytes& bytes, uint32_t bits) {
    const Bytes below = literalBytes((uint64_t{1} << bits) - 1, bytes.size());
    const Bytes raised = choose([&](BlockId plus, BlockId minus) { builder.branchSign(bytes.back(), plus, minus); },
                                [&] { return bytes; }, [&] { return builder.add(bytes, below); });
    Bytes multiple = raised;
    for (size_t i = 0; i < bytes.size(); ++i) multiple[i] = builder.bitwise(Code::And, raised[i], below[i] ^ 255);
    const Bytes quotient = builder.shiftRight(raised, bits, true);
    return joined(quotient, builder.subtract(bytes, multiple));
}

Bytes Splitter::divide(const ir::Instruction& instruction) {
    const Bytes a = sharpBytesOf(instruction.operands[0]);
    const Bytes b = sharpBytesOf(instruction.operands[1]);
    const size_t size = a.size();
    const analysis::Range divisor = rangeOf(instruction.operands[1]);
    const bool isSigned = (instruction.op == ir::Op::SDiv || instruction.op == ir::Op::SRem) &&
                          !(divisor.isNonNegative() && rangeOf(instruction.operands[0]).isNonNegative());
    const size_t wanted = instruction.op == ir::Op::UDiv || instruction.op == ir::Op::SDiv ? 0 : size;
    const Topic topic = isSigned ? Topic::SignedDivision : Topic::Division;
    if (const Bytes* known = recall(topic, joined(a, b))) return slice(*known, wanted, size);
    const auto constant = static_cast<uint64_t>(divisor.min);
    const auto bits = static_cast<uint32_t>(std::countr_zero(constant));
    const bool isPower = divisor.isConstant() && std::has_single_bit(constant);
    Bytes both;
    if (isPower && !isSigned) {
        both = builder.shiftRight(a, bits, false);
        for (size_t i = 0; i < size; ++i)
            both.push_back(builder.bitwise(Code::And, a[i], (constant - 1) >> (8 * i) & 255));
    } else if (isPower && divisor.isNonNegative()) {
        both = divideSignedByPowerOfTwo(a, bits);
    } else if (isSigned) {
        both = callHelper(size == 1   ? Helper::SignedDivide8
                          : size == 2 ? Helper::SignedDivide16
                                      : Helper::SignedDivide32,
                          a, b);
    } else {
        both = divideUnsigned(a, b);
    }
    return slice(isPower ? both : remember(topic, joined(a, b), both, current), wanted, size);
}

}  // namespace poly8::mos6502
