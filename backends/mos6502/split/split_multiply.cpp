// Multiplication, for which the 6502 has no instruction. A constant factor becomes shifts and additions if those are
// short enough. Anything else calls the narrowest helper that the operands' ranges allow: a loop, or in very hot code
// one that uses tables of quarter squares. The product has the operands' width, so signedness mostly does not matter.
//
// A number is the list of its bytes, the lowest first, and a byte that is known to be 0 is the Value 0. A block is
// *hot* if it is estimated to run often, and the program is compiled for speed. A *very hot* one runs often enough to
// pay for tables. The *quarter square* of n is n * n / 4, and a * b is that of a + b less that of a - b.
//
// A *helper* is a run-time routine. Multiply8 gives a byte, and Multiply8To16 the whole product of two bytes.
// significantCount() is a number's length without the zeros at its top.
#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {
namespace {

// One term of a constant factor: plus or minus 2 to the power of `position`.
struct Digit {
    uint32_t position = 0;
    bool isNegative = false;
};

enum class Recoding : bool {
    Binary,       // 15 = 8 + 4 + 2 + 1
    SignedDigits  // a run of ones is a difference: 15 = 16 - 1. This is the non-adjacent form
};

// The highest first. Those at `bits` and beyond do not show in the product, and are left out.
std::vector<Digit> digitsOf(uint64_t factor, uint32_t bits, Recoding recoding) {
    std::vector<Digit> digits;
    for (uint32_t position = 0; position < bits; ++position, factor /= 2) {
        if (factor % 2 == 0) continue;

        // Two ones in a row begin a run. Subtracting 1 here leaves a factor that is 1 larger, and the carry of that
        // clears the whole run. At the top bit there is no run left to clear.
        const bool isNegative = recoding == Recoding::SignedDigits && factor % 4 == 3 && position + 1 < bits;
        digits.insert(digits.begin(), {position, isNegative});
        if (isNegative) ++factor;
    }
    return digits;
}

// How far the product is shifted once the digit has been added: down to the next digit, or to the end.
uint32_t shiftAfter(const std::vector<Digit>& digits, size_t number) {
    return digits[number].position - (number + 1 < digits.size() ? digits[number + 1].position : 0);
}

// Roughly the bytes of code for multiplying a number of `size` bytes.
size_t codeSizeOf(const std::vector<Digit>& digits, size_t size) {
    const size_t perShift = 2 * size - 1;                 // one byte is in A, and the others in zero page
    const size_t perAddition = size == 1 ? 3 : 5 * size;  // clc / adc; wider ones load and store as well

    // A positive first digit is the operand itself.
    size_t cost = perAddition * (digits.size() - (digits[0].isNegative ? 0 : 1));
    for (size_t i = 0; i < digits.size(); ++i) {
        // Shifting by whole bytes only renames them. A shift left by 6 or 7 bits is a whole byte, and then 2 or 1 back
        // to the right, which costs about as much as 4 or 3 single shifts.
        const uint32_t bits = shiftAfter(digits, i) % 8;
        cost += perShift * std::min(bits, 10 - bits);
    }
    return cost;
}

// Heuristic limits on that size, for each byte of the operand; beyond them a helper is called. The cold one is not much
// more than it takes to pass the operands, call a helper and fetch its result.
constexpr size_t kVeryHotBytesPerByte = 60;
constexpr size_t kHotBytesPerByte = 30;
constexpr size_t kColdBytesPerByte = 14;
constexpr size_t kColdExtraBytes = 2;

}  // namespace

// By Horner's rule: x * 10  ->  ((x << 2) + x) << 1. Null if that is too long.
std::optional<Bytes> Splitter::multiplyByConstant(const Bytes& bytes, uint64_t factor) {
    const size_t size = bytes.size();
    if (factor == 0) return Bytes(size, 0);

    const auto bits = static_cast<uint32_t>(8 * size);
    std::vector<Digit> digits = digitsOf(factor, bits, Recoding::Binary);
    const std::vector<Digit> recoded = digitsOf(factor, bits, Recoding::SignedDigits);
    if (codeSizeOf(recoded, size) < codeSizeOf(digits, size)) digits = recoded;

    size_t limit = kColdBytesPerByte * size + kColdExtraBytes;
    if (isHot()) limit = kHotBytesPerByte * size;
    if (isVeryHot()) limit = kVeryHotBytesPerByte * size;
    if (codeSizeOf(digits, size) > limit) return {};

    // Bytes that a later shift pushes out are built here, but removed as dead code.
    Bytes product(size, 0);
    for (size_t i = 0; i < digits.size(); ++i) {
        product = digits[i].isNegative ? builder.subtract(product, bytes) : builder.add(product, bytes);
        product = builder.shiftLeft(product, shiftAfter(digits, i));
    }
    return product;
}

// x * x is the quarter square of 2 * |x|, which is a byte for x from -127 to 127. So two loads give it:
// asl / bcc + / (negate) / + tax / lda low,x / lda high,x
Bytes Splitter::square(Value value, const analysis::Range& range) {
    const ByteAndCarry doubled = builder.rotateLeft(value, 0);
    Value index = doubled.result;

    // The doubling has shifted the sign into the carry.
    if (range.signedMin < 0) {
        const auto testSign = [&](BlockId plus, BlockId minus) { builder.branchCarry(doubled.carry, plus, minus); };
        const auto keep = [&] { return Bytes{doubled.result}; };
        const auto negate = [&] { return builder.subtract({0}, {doubled.result}); };
        index = buildDiamond(testSign, keep, negate)[0];
    }

    // The tables need reach only as far as the largest index. Nothing ever writes them, so these loads have no IR
    // source to ask about.
    const auto entryCount = static_cast<uint32_t>(2 * std::max(range.signedMax, -range.signedMin) + 1);
    Bytes product;
    for (const Half half : {Half::Low, Half::High}) {
        const ir::SymbolId table = context.helpers.quarterSquares(half, entryCount);
        product.push_back(
            builder.load({.address = {table}, .index = index, .alias = {.object = table, .origin = table}}));
    }
    return product;
}

// Long multiplication in base 256, by table. Bytes that are known to be 0 are skipped, and so is all that lies beyond
// the product's width: in the top place only the low byte of a partial product counts.
Bytes Splitter::multiplyByPartialProducts(const Bytes& a, const Bytes& b) {
    const size_t size = a.size();
    Bytes product(size, 0);
    for (size_t place = 0; place < size; ++place) {
        for (size_t i = 0; i <= place; ++i) {
            if (a[i] == 0 || b[place - i] == 0) continue;

            const Helper helper = place + 1 == size ? Helper::Multiply8ByTable : Helper::Multiply8To16ByTable;
            const Bytes partial = callHelper(helper, {a[i]}, {b[place - i]});
            product = builder.add(product, resized(joined(Bytes(place, 0), partial), size));
        }
    }
    return product;
}

Bytes Splitter::multiplyUnsigned(const Bytes& a, const Bytes& b) {
    // The tables take up to a kilobyte. Once other code has paid for them, code that is merely hot may use them too,
    // but not for 32 bits, whose partial products take up to ten calls.
    const size_t size = a.size();
    const bool byTable = mayAddSquares() || (isHot() && size <= 2 && context.helpers.hasSquares());
    if (size == 1) return callHelper(byTable ? Helper::Multiply8ByTable : Helper::Multiply8, a, b);

    const bool bothAreBytes = significantCount(a) == 1 && significantCount(b) == 1;
    if (bothAreBytes)
        return resized(callHelper(byTable ? Helper::Multiply8To16ByTable : Helper::Multiply8To16, {a[0]}, {b[0]}),
                       size);

    if (size == 2) return callHelper(byTable ? Helper::Multiply16ByTable : Helper::Multiply16, a, b);
    if (byTable) return multiplyByPartialProducts(a, b);

    const bool bothAreWords = significantCount(a) <= 2 && significantCount(b) <= 2;
    if (bothAreWords) return callHelper(Helper::Multiply16To32, resized(a, 2), resized(b, 2));
    return callHelper(Helper::Multiply32, a, b);
}

Bytes Splitter::multiply(const ir::Instruction& instruction) {
    // A constant goes second, and else the smaller operand: the helpers for words and longs loop over its bits, and
    // stop when no 1 is left.
    ir::ValueId left = instruction.operands[0];
    ir::ValueId right = instruction.operands[1];
    if (function.isConstant(left) || (!function.isConstant(right) && rangeOf(left).max < rangeOf(right).max))
        std::swap(left, right);

    const Bytes a = refinedBytesOf(left);
    const Bytes b = refinedBytesOf(right);
    if (function.isConstant(right))
        if (std::optional<Bytes> product = multiplyByConstant(a, function.constantOf(right))) return *product;

    // Signed bytes that were widened look like full words to the unsigned helpers. Very hot code has better ways: a
    // table lookup for a square, though not of -128, whose doubled magnitude is no byte, and else a signed helper.
    const analysis::Range aRange = rangeOf(left);
    const analysis::Range bRange = rangeOf(right);
    const bool areWidenedBytes = a.size() > 1 && aRange.fitsSigned(ir::Type::I8) && bRange.fitsSigned(ir::Type::I8);
    if (!mayAddSquares() || !areWidenedBytes) return multiplyUnsigned(a, b);
    if (left == right && aRange.signedMin > -128) return resized(square(a[0], aRange), a.size());

    // This helper takes its operands with 128 added, which flipping the sign bit does. The first is passed in A, so it
    // is computed last.
    const Value biasedB = builder.bitwise(Code::Xor, b[0], 128);
    const Value biasedA = builder.bitwise(Code::Xor, a[0], 128);
    Bytes product = callHelper(Helper::SignedMultiply8To16ByTable, {biasedA}, {biasedB});
    product.resize(a.size(), builder.signFill(product[1]));
    return product;
}

}  // namespace poly8::mos6502
