// Shifts by a constant count. The 6502 shifts one byte by one bit, so a shift costs its count times its width.
// Whole bytes move for nothing, by renaming them. So a shift by almost a whole byte is cheaper as a shift by the whole
// byte and a few bits back.
//
// A number is the list of its bytes, the lowest first. The Values 0 to 255 are those literals. So a carry of 0 is a
// plain shift, and a byte that is known to be 0 is the Value 0. Each step goes through the builder, which drops those
// that the bytes' known bits decide.
#include <algorithm>

#include "backends/mos6502/split/byte_builder.hpp"

namespace poly8::mos6502 {
namespace {

// From this count on, going the other way round is shorter: 2 steps over n + 1 bytes against 6 steps over n.
constexpr uint32_t kReverseFrom = 6;

}  // namespace

// Each step is asl low / rol high.
Bytes ByteBuilder::shiftLeftBitByBit(Bytes bytes, uint32_t count) {
    for (; count > 0; --count) {
        ByteAndCarry step{.carry = 0};
        for (size_t i = 0; i < bytes.size(); ++i) {
            step = rotateLeft(bytes[i], step.carry, wantedIf(i + 1 < bytes.size()));
            bytes[i] = step.result;
        }
    }
    return bytes;
}

// Each step is lsr high / ror low. A signed one is cmp #$80 / ror high / ror low, which repeats the sign.
Bytes ByteBuilder::shiftRightBitByBit(Bytes bytes, uint32_t count, Signedness signedness) {
    for (; count > 0; --count) {
        ByteAndCarry step{.carry = signedness == Signedness::Signed ? atLeast({bytes.back()}, {128}) : 0};
        for (size_t i = bytes.size(); i-- > 0;) {
            step = rotateRight(bytes[i], step.carry, wantedIf(i > 0));
            bytes[i] = step.result;
        }
    }
    return bytes;
}

// A logical shift of a single byte by 0 to 7 bits.
Value ByteBuilder::shiftByte(Value value, uint32_t count, Direction direction) {
    const bool isLeft = direction == Direction::Left;
    if (count < kReverseFrom) {
        if (isLeft) return shiftLeftBitByBit({value}, count)[0];
        return shiftRightBitByBit({value}, count, Signedness::Unsigned)[0];
    }

    // The few bits that survive get to the other end sooner by rotating the opposite way, through the carry.
    const auto rotateBack = [&](Value byte, Value carry) {
        return isLeft ? rotateRight(byte, carry) : rotateLeft(byte, carry);
    };
    ByteAndCarry step = rotateBack(value, 0);

    // x >> 7  ->  asl / lda #0 / rol
    if (count == 7) return rotateBack(0, step.carry).result;

    // x >> 6  ->  asl / rol / rol / and #3
    step = rotateBack(step.result, step.carry);
    step = rotateBack(step.result, step.carry);
    return bitwise(Code::And, step.result, isLeft ? 0xc0 : 0x03);
}

Bytes ByteBuilder::shiftLeft(Bytes bytes, uint32_t count) {
    const size_t size = bytes.size();
    const size_t wholeBytes = std::min<size_t>(count / 8, size);
    const uint32_t bits = count % 8;
    bytes.resize(size - wholeBytes);

    // A top byte of 0 stays 0 in a shift to the right and costs nothing, so then that way wins a bit sooner.
    const bool topIsZero = !bytes.empty() && bytes.back() == 0;
    if (bytes.size() == 1) {
        bytes[0] = shiftByte(bytes[0], bits, Direction::Left);
    } else if (bits >= (topIsZero ? kReverseFrom - 1 : kReverseFrom)) {
        // x << 6  ->  (x << 8) >> 2, in a number that is one byte wider
        bytes.insert(bytes.begin(), 0);
        bytes = shiftRightBitByBit(bytes, 8 - bits, Signedness::Unsigned);
        bytes.pop_back();
    } else {
        bytes = shiftLeftBitByBit(bytes, bits);
    }

    bytes.insert(bytes.begin(), wholeBytes, 0);
    return bytes;
}

// By 1 to 7 bits. `fill` is the byte that lies above the number: 0, or else copies of its sign.
Bytes ByteBuilder::shiftRightWithinByte(Bytes bytes, uint32_t count, Value fill) {
    const bool isSigned = fill != 0;
    if (bytes.size() == 1) {
        if (!isSigned) return {shiftByte(bytes[0], count, Direction::Right)};
        if (count == 7) return {fill};

        // x >> n  ->  ((x ^ $80) >> n) - ($80 >> n), with a logical shift: the Xor adds 128, which makes x unsigned. It
        // takes 5 bytes and 1 for each step, where cmp #$80 / ror takes 3 for each. At three steps the two take the
        // same time, and from four on this is both faster and shorter.
        constexpr uint32_t kMostSignedSteps = 3;
        if (count > kMostSignedSteps) {
            const Value biased = bitwise(Code::Xor, bytes[0], 128);
            return subtract({shiftByte(biased, count, Direction::Right)}, {128U >> count});
        }
    }

    // A signed step to the right needs a cmp as well, so there the other way wins a bit sooner.
    if (count < (isSigned ? kReverseFrom - 1 : kReverseFrom))
        return shiftRightBitByBit(bytes, count, isSigned ? Signedness::Signed : Signedness::Unsigned);

    // x >> 6  ->  (x << 2) >> 8, in a number that is one byte wider. The first step of a signed one would only move the
    // sign into a byte that is full of it, so it leaves that byte out.
    uint32_t steps = 8 - count;
    if (isSigned) {
        bytes = shiftLeftBitByBit(bytes, 1);
        --steps;
    }
    bytes.push_back(fill);
    bytes = shiftLeftBitByBit(bytes, steps);
    bytes.erase(bytes.begin());
    return bytes;
}

Bytes ByteBuilder::shiftRight(Bytes bytes, uint32_t count, Signedness signedness) {
    const size_t size = bytes.size();

    // A number that is known not to be negative has the literal 0 here, and is shifted as an unsigned one.
    const Value fill = signedness == Signedness::Signed ? signFill(bytes.back()) : 0;
    if (fill == 0) bytes.resize(significantCount(bytes));

    const size_t wholeBytes = std::min<size_t>(count / 8, bytes.size());
    bytes.erase(bytes.begin(), bytes.begin() + static_cast<ptrdiff_t>(wholeBytes));
    if (!bytes.empty() && count % 8 != 0) bytes = shiftRightWithinByte(std::move(bytes), count % 8, fill);

    bytes.resize(size, fill);
    return bytes;
}

}  // namespace poly8::mos6502
