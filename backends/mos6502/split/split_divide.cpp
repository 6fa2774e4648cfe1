// Division and remainder, for which the 6502 has no instruction. A power of two becomes shifts and masks, a small
// constant may become long division in a straight line, and anything else calls the narrowest helper that fits.
//
// Every way gives both results, so each function here returns the quotient's bytes and then the remainder's. `x / y`
// and `x % y` share one division, and whatever is not used is removed as dead code.
//
// A block is *hot*, or *very hot*, if it is estimated to run that often, and the program is compiled for speed. A
// *helper* is a run-time routine, and its "quick" form is longer and faster. A number is the list of its bytes, the
// lowest first, and the Values 0 to 255 are those literals. The IR demands that an unsigned division by 0 gives all
// ones. Its remainder, and a signed division by 0, may be anything.
//
// significantCount() is a number's length without the zeros at its top. builder.divideStep(x, k) subtracts k if it
// fits, and gives a carry that says whether it did. findAvailable() gives the results of the same division from a
// dominating block, if makeAvailable() has recorded one.
#include <bit>

#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {
namespace {

// A byte divided by at least this takes at most two steps, which is no longer than a call, so even cold code does it.
constexpr Value kLeastDivisorOfTwoSteps = 64;

// A word is divided in line only up to this divisor: the remainder is then at most 127, so it still fits a byte when it
// is doubled and the next bit comes in.
constexpr Value kLargestDivisorOfWords = 128;

Helper signedDivisionOf(size_t size) {
    if (size == 1) return Helper::SignedDivide8;
    return size == 2 ? Helper::SignedDivide16 : Helper::SignedDivide32;
}

}  // namespace

// Long division by a literal. Each bit of the quotient is cmp #k / bcc + / sbc #k / + rol quotient.
Bytes Splitter::divideInLine(const Bytes& bytes, Value divisor) {
    Bytes quotient(bytes.size(), 0);

    // In the top byte the divisor moves instead of the dividend: 10 is tried as 160, 80, 40, 20 and 10. That skips the
    // quotient's leading zeros, and needs no shift of the remainder.
    Value remainder = bytes.back();
    for (int bit = std::countl_zero(static_cast<uint8_t>(divisor)); bit >= 0; --bit) {
        const ByteAndCarry step = builder.divideStep(remainder, divisor << bit);
        remainder = step.result;
        quotient.back() = builder.rotateLeft(quotient.back(), step.carry, CarryOut::Unused).result;
    }

    // A lower byte is rotated: its own bits leave at the top, into the remainder, while the quotient's come in below.
    for (size_t i = bytes.size() - 1; i-- > 0;) {
        ByteAndCarry rotated = builder.rotateLeft(bytes[i], 0);
        for (int bit = 0; bit < 8; ++bit) {
            const Value doubled = builder.rotateLeft(remainder, rotated.carry, CarryOut::Unused).result;
            const ByteAndCarry step = builder.divideStep(doubled, divisor);
            remainder = step.result;
            rotated = builder.rotateLeft(rotated.result, step.carry, bit < 7 ? CarryOut::Wanted : CarryOut::Unused);
        }
        quotient[i] = rotated.result;
    }
    return joined(quotient, {remainder});
}

Bytes Splitter::divideUnsigned(const Bytes& a, const Bytes& b) {
    const size_t size = a.size();
    const size_t dividendSize = significantCount(a);
    const size_t divisorSize = significantCount(b);

    // Brings the two results of a narrower division back to the full size.
    const auto widened = [&](const Bytes& both, size_t quotientSize) {
        return joined(resized(slice(both, 0, quotientSize), size),
                      resized(slice(both, quotientSize, both.size() - quotientSize), size));
    };

    // A word takes eight steps for its low byte alone, some 70 bytes of code, so only very hot code has it in line.
    if (divisorSize == 1 && isLiteral(b[0]) && b[0] != 0) {
        const bool suitsByte = dividendSize == 1 && (isHot() || b[0] >= kLeastDivisorOfTwoSteps);
        const bool suitsWord = dividendSize == 2 && b[0] <= kLargestDivisorOfWords && isVeryHot();
        if (suitsByte || suitsWord) return widened(divideInLine(resized(a, dividendSize), b[0]), dividendSize);
    }
    if (size == 1) return callHelper(Helper::Divide8, a, b);

    // Dividing by zero must give all ones, in the full size. So only a divisor that cannot be 0 allows a narrower
    // quotient. A word divided by a byte needs no such test, since Divide16By8 gives a whole word of ones.
    const bool isNonZero = std::ranges::any_of(b, [&](Value byte) { return builder.bounds(byte).least > 0; });
    const size_t width = isNonZero ? std::max(dividendSize, divisorSize) : size;
    const bool quick = context.helpers.areQuick();
    if (width == 1) return widened(callHelper(Helper::Divide8, {a[0]}, {b[0]}), 1);
    if (width > 2) return callHelper(quick ? Helper::QuickDivide32 : Helper::Divide32, a, b);
    if (divisorSize == 1)
        return widened(callHelper(quick ? Helper::QuickDivide16By8 : Helper::Divide16By8, resized(a, 2), {b[0]}), 2);
    return widened(callHelper(quick ? Helper::QuickDivide16 : Helper::Divide16, resized(a, 2), resized(b, 2)), 2);
}

// x / 8  ->  x >> 3, and x % 8  ->  x & 7. Unsigned only: a shift rounds a negative number the wrong way.
Bytes Splitter::divideByPowerOfTwo(const Bytes& bytes, uint32_t bits) {
    const Bytes mask = literalBytes((uint64_t{1} << bits) - 1, bytes.size());
    Bytes both = builder.shiftRight(bytes, bits, Signedness::Unsigned);
    for (size_t i = 0; i < bytes.size(); ++i) both.push_back(builder.bitwise(Code::And, bytes[i], mask[i]));
    return both;
}

// With r = (x < 0 ? x + 7 : x):  x / 8  ->  r >> 3, and x % 8  ->  x - (r & ~7). Adding 7 makes the shift round a
// negative number towards zero.
Bytes Splitter::divideSignedByPowerOfTwo(const Bytes& bytes, uint32_t bits) {
    const Bytes mask = literalBytes((uint64_t{1} << bits) - 1, bytes.size());
    const auto testSign = [&](BlockId plus, BlockId minus) { builder.branchSign(bytes.back(), plus, minus); };
    const Bytes raised = buildDiamond(testSign, [&] { return bytes; }, [&] { return builder.add(bytes, mask); });

    Bytes multiple = raised;
    for (size_t i = 0; i < bytes.size(); ++i) multiple[i] = builder.bitwise(Code::And, raised[i], mask[i] ^ 255);
    const Bytes quotient = builder.shiftRight(raised, bits, Signedness::Signed);
    return joined(quotient, builder.subtract(bytes, multiple));
}

// This one gives only the result that the instruction asks for.
Bytes Splitter::divide(const ir::Instruction& instruction) {
    const Bytes a = refinedBytesOf(instruction.operands[0]);
    const Bytes b = refinedBytesOf(instruction.operands[1]);
    const size_t size = a.size();
    const bool wantsQuotient = instruction.op == ir::Op::UDiv || instruction.op == ir::Op::SDiv;
    const auto wantedOf = [&](const Bytes& both) { return slice(both, wantsQuotient ? 0 : size, size); };

    // A signed division of numbers that cannot be negative is an unsigned one.
    const analysis::Range divisor = rangeOf(instruction.operands[1]);
    const bool isSigned = (instruction.op == ir::Op::SDiv || instruction.op == ir::Op::SRem) &&
                          !(divisor.isNonNegative() && rangeOf(instruction.operands[0]).isNonNegative());

    const Computation computation = isSigned ? Computation::SignedDivision : Computation::Division;
    if (const Bytes* known = findAvailable(computation, joined(a, b))) return wantedOf(*known);

    // The range has the divisor's bits as an unsigned number, so the most negative one, such as $8000, looks like a
    // power of two. The signed shifts must not take it.
    const auto constant = static_cast<uint64_t>(divisor.min);
    const auto bits = static_cast<uint32_t>(std::countr_zero(constant));
    const bool isPowerOfTwo = divisor.isConstant() && std::has_single_bit(constant);
    if (isPowerOfTwo && !isSigned) return wantedOf(divideByPowerOfTwo(a, bits));
    if (isPowerOfTwo && divisor.isNonNegative()) return wantedOf(divideSignedByPowerOfTwo(a, bits));

    // The other result is kept for later only where it is dear to compute again, so not after the shifts above. The one
    // power of two that gets here is the most negative number, which merely misses that sharing.
    const Bytes both = isSigned ? callHelper(signedDivisionOf(size), a, b) : divideUnsigned(a, b);
    if (!isPowerOfTwo) makeAvailable(computation, joined(a, b), both, current);
    return wantedOf(both);
}

}  // namespace poly8::mos6502
