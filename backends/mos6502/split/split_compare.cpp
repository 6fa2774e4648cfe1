// Comparisons, as values and as branches. Every IR comparison is built as a bool where it stands. A branch on it then
// compares the operands again, to use the flags directly, and the bool is removed later if nothing else needs it.
//
// A number is the list of its bytes, the lowest first. The Values 0 to 255 are those literals, so `b[0] == 0` asks for
// a constant. A block is *hot* if it is estimated to run often, and the program is compiled for speed. The IR has only
// ==, !=, < and <=, the last two signed or unsigned. builder.branchCompare() takes the targets for less, equal and
// greater, in that order, and folds what the bytes' known bounds decide. A *pinned* routine is one that has assembly,
// or labels that other code may jump to.
//
// builder.atLeast(a, b) subtracts, and gives the carry, which is set if a >= b, unsigned. boolOf() makes a byte of 0 or
// 1 from a carry. refinedBytesOf() gives a value's bytes, with literals for those that its range decides. Equal Values
// are the same byte, so `a[i] == b[i]` is decided at compile time. A Range's `min` and `max` are unsigned.
#include "backends/mos6502/split/splitter.hpp"

namespace poly8::mos6502 {

// The comparison as a byte that is 0 or 1. Mostly no branch is needed: the carry of a subtraction is rotated into a
// zero.
Value Splitter::compare(const ir::Instruction& comparison) {
    const ir::Op op = comparison.op;
    Bytes a = refinedBytesOf(comparison.operands[0]);
    Bytes b = refinedBytesOf(comparison.operands[1]);

    // A variable in memory is as good an operand of the cmp as a constant, which can save the last eor.
    const bool testsVariable = function[comparison.operands[0]].op == ir::Op::Load && std::ranges::all_of(b, isLiteral);
    const auto bIsAll = [&](Value byte) { return std::ranges::count(b, byte) == std::ssize(b); };
    if (testsVariable && op == ir::Op::Eq && builder.bounds(a[0]).most > 1) {
        // a == 0  ->  0 >= a, and a == 255  ->  a >= 255
        if (bIsAll(0)) return builder.boolOf(builder.atLeast(b, a));
        if (bIsAll(255)) return builder.boolOf(builder.atLeast(a, b));

        // A wider one mostly differs in its first byte, and branches are shorter than a temporary for the Or.
        const auto test = [&](BlockId equal, BlockId unequal) {
            branchEqual(comparison.operands[0], comparison.operands[1], equal, unequal);
        };
        if (a.size() > 1) return buildDiamond(test, [] { return Bytes{1}; }, [] { return Bytes{0}; })[0];
    }

    // a < k  ->  k - 1 >= a
    if (testsVariable && op == ir::Op::ULt && !bIsAll(0))
        return builder.boolOf(builder.atLeast(builder.subtract(b, literalBytes(1, b.size())), a));

    // a != b  ->  the Or of all bytes of a ^ b / cmp #1 / lda #0 / rol. For a == b, eor #1 follows. A difference that
    // can only be 0 or 1 is that bool already.
    if (op == ir::Op::Eq || op == ir::Op::Ne) {
        Value difference = 0;
        for (size_t i = 0; i < a.size(); ++i)
            difference = builder.bitwise(Code::Or, builder.bitwise(Code::Xor, a[i], b[i]), difference);
        if (builder.bounds(difference).most > 1) difference = builder.boolOf(builder.atLeast({difference}, {1}));
        return builder.bitwise(Code::Xor, difference, op == ir::Op::Eq ? 1 : 0);
    }

    // a < 0  ->  its sign bit
    const bool isAgainstZero = significantCount(b) == 1 && b[0] == 0;
    if (op == ir::Op::SLt && isAgainstZero) return builder.shiftRight({a.back()}, 7, Signedness::Unsigned)[0];

    // With their sign bits flipped, signed numbers have the order of unsigned ones.
    if (op == ir::Op::SLt || op == ir::Op::SLe) {
        a.back() = builder.bitwise(Code::Xor, a.back(), 128);
        b.back() = builder.bitwise(Code::Xor, b.back(), 128);
    }

    // The carry says "at least". a <= b  ->  b >= a
    if (op == ir::Op::ULe || op == ir::Op::SLe) return builder.boolOf(builder.atLeast(b, a));

    // k < b  ->  b >= k + 1, unless that wraps round. It saves the eor of the general case below.
    const bool isLargest = std::ranges::all_of(a, [](Value byte) { return byte == 255; });
    if (std::ranges::all_of(a, isLiteral) && !isLargest)
        return builder.boolOf(builder.atLeast(b, builder.add(a, literalBytes(1, a.size()))));

    // a < b  ->  (a >= b) ^ 1
    return builder.bitwise(Code::Xor, builder.boolOf(builder.atLeast(a, b)), 1);
}

// A block for the next bytes of a comparison. The mark lets later passes move those bytes' loads into it.
BlockId Splitter::addContinuation() {
    const BlockId next = builder.addBlock();
    routine.blocks[next].continuesComparison = true;
    return next;
}

// lda a / cmp b / bne false / lda a+1 / cmp b+1 / bne false. The low bytes come first, as the likelier to differ.
void Splitter::branchEqual(ir::ValueId left, ir::ValueId right, BlockId ifTrue, BlockId ifFalse) {
    struct Test {
        Value a;
        Value b;
    };
    const Bytes a = refinedBytesOf(left);
    const Bytes b = refinedBytesOf(right);

    // Only a guess, on which nothing but speed depends.
    const bool looksLikeCounter = function[left].op == ir::Op::Add || function[left].op == ir::Op::Phi;

    std::vector<Test> tests;
    for (size_t i = 0; i < a.size(); ++i) {
        if (a[i] == b[i]) continue;

        // Bytes that must both be 0 take one test: lda a / ora a+1 / bne false. But the low byte of a counter decides
        // 255 times out of 256, often by the flags of its own step, so hot code tests that alone.
        const bool bothAgainstZero = b[i] == 0 && !tests.empty() && tests.back().b == 0;
        const bool lowByteStaysAlone = i == 1 && looksLikeCounter && isHot();
        if (bothAgainstZero && !lowByteStaysAlone)
            tests.back().a = builder.bitwise(Code::Or, a[i], tests.back().a);
        else
            tests.push_back({a[i], b[i]});
    }

    // Every byte is the same Value on both sides.
    if (tests.empty()) return builder.jump(ifTrue);

    for (size_t i = 0; i < tests.size(); ++i) {
        const BlockId next = i + 1 == tests.size() ? ifTrue : addContinuation();
        builder.branchCompare(tests[i].a, tests[i].b, ifFalse, next, ifFalse);
        builder.enter(next);
    }
}

// There are two ways. A subtraction is shorter. Going down from the top is faster, as the top byte mostly decides.
//
//     lda a / cmp b / lda a+1 / sbc b+1 / bcc true
//     lda a+1 / cmp b+1 / bcc true / bne false / lda a / cmp b / bcc true
void Splitter::branchLessUnsigned(Bytes a, Bytes b, BlockId ifTrue, BlockId ifFalse) {
    // Low bytes that can never borrow have no say, as in x < $0400  ->  msb(x) < 4.
    // A borrow needs a[0] < b[0], which is false if b[0] is 0, if a[0] is 255, or if the two are one Value.
    while (a.size() > 1 && (b[0] == 0 || a[0] == 255 || a[0] == b[0])) {
        a.erase(a.begin());
        b.erase(b.begin());
    }

    // A top byte that is compared with 0 or with itself needs no cmp. Going down is then the shorter way too, so even
    // cold code takes it.
    const auto topIsTrivial = [&] { return a.back() == 0 || b.back() == 0 || a.back() == b.back(); };
    while (a.size() > 1 && (isHot() || topIsTrivial())) {
        const BlockId next = addContinuation();
        builder.branchCompare(a.back(), b.back(), ifTrue, next, ifFalse);
        builder.enter(next);
        a.pop_back();
        b.pop_back();
    }

    if (a.size() == 1) return builder.branchCompare(a[0], b[0], ifTrue, ifFalse, ifFalse);
    builder.branchCarry(builder.atLeast(a, b), ifTrue, ifFalse);
}

// If the sign of a differs from the constant's, that decides. With equal signs the unsigned order is the right one.
void Splitter::branchLessThanSignedConstant(Bytes a, const Bytes& b, bool isNegative, BlockId ifTrue, BlockId ifFalse) {
    const BlockId sameSign = addContinuation();
    if (isNegative)
        builder.branchSign(a.back(), ifFalse, sameSign);
    else
        builder.branchSign(a.back(), sameSign, ifTrue);
    builder.enter(sameSign);

    // x < -5, for a negative word x: a top byte other than $ff is smaller than the constant's, so one test for equality
    // decides. Past it the two top bytes are the same Value, which branchLessUnsigned() skips.
    if (b.size() > 1 && b.back() == 255) {
        const BlockId next = addContinuation();
        builder.branchCompare(a.back(), 255, ifTrue, next, ifTrue);
        builder.enter(next);
        a.back() = 255;
    }
    branchLessUnsigned(a, b, ifTrue, ifFalse);
}

void Splitter::branchLess(ir::ValueId left, ir::ValueId right, Signedness signedness, BlockId ifTrue, BlockId ifFalse) {
    const bool isSigned = signedness == Signedness::Signed;
    Bytes a = refinedBytesOf(left);
    Bytes b = refinedBytesOf(right);
    analysis::Range aRange = rangeOf(left);
    analysis::Range bRange = rangeOf(right);

    // k < x  ->  not x < k + 1, which makes the constant the operand of the cmp. If k is the type's largest number,
    // k + 1 would wrap round, and the answer is "false".
    if (aRange.isConstant()) {
        const auto allOnes = static_cast<int64_t>(ir::maskOf(aRange.type));
        if (aRange.min == (isSigned ? allOnes / 2 : allOnes)) return builder.jump(ifFalse);

        const auto successor = static_cast<uint64_t>((aRange.min + 1) & allOnes);
        aRange = std::exchange(bRange, analysis::Range::exactly(aRange.type, successor));
        a = std::exchange(b, literalBytes(successor, a.size()));
        std::swap(ifTrue, ifFalse);
    }

    // The cheaper special cases come first: two numbers that cannot be negative, x < 0, which is the sign bit, and any
    // other constant.
    if (!isSigned || (aRange.isNonNegative() && bRange.isNonNegative()))
        return branchLessUnsigned(a, b, ifTrue, ifFalse);
    if (bRange.isConstant() && bRange.min == 0) return builder.branchSign(a.back(), ifFalse, ifTrue);
    if (bRange.isConstant()) return branchLessThanSignedConstant(a, b, !bRange.isNonNegative(), ifTrue, ifFalse);

    // Numbers that fit a signed byte are compared as bytes, whatever their type.
    if (aRange.fitsSigned(ir::Type::I8) && bRange.fitsSigned(ir::Type::I8)) {
        a.resize(1);
        b.resize(1);
    }

    // The sign of a - b tells: lda a / cmp b / lda a+1 / sbc b+1 / bmi true. Where the difference may overflow, that
    // sign needs correcting, by bvc / eor #$80, which is a SignedSubtract. For single bytes there are no lower ones,
    // and their carry is a plain sec.
    const int64_t half = int64_t{1} << (8 * a.size() - 1);
    const bool mayOverflow = aRange.signedMin - bRange.signedMax < -half || aRange.signedMax - bRange.signedMin >= half;
    const Value carry = builder.atLeast(resized(a, a.size() - 1), resized(b, b.size() - 1));
    const Value top = builder.variable();
    builder.append({.code = mayOverflow ? Code::SignedSubtract : Code::Subtract,
                    .result = top,
                    .a = a.back(),
                    .b = b.back(),
                    .carryIn = carry});
    builder.branchSign(top, ifFalse, ifTrue);
}

void Splitter::branch(ir::ValueId condition, BlockId ifTrue, BlockId ifFalse) {
    // Repeating a comparison of another block would keep its operands alive until here. That is judged to pay for
    // bytes, but for wider ones the bool is cheaper to keep. A pinned routine makes no live range longer than the IR's,
    // since the IR has seen to it that no value is live at a label.
    const ir::Instruction& test = function[condition];
    const bool comparesAgain = ir::has(test.op, ir::Compares) &&
                               (test.block == current || (sizeOf(test.operands[0]) == 1 && !routine.isPinned));
    if (!comparesAgain) return builder.branchCompare(bytesOf(condition)[0], 0, ifTrue, ifFalse, ifTrue);

    const ir::ValueId left = test.operands[0];
    const ir::ValueId right = test.operands[1];
    switch (test.op) {
        case ir::Op::Eq: return branchEqual(left, right, ifTrue, ifFalse);
        case ir::Op::Ne: return branchEqual(left, right, ifFalse, ifTrue);
        case ir::Op::ULt: return branchLess(left, right, Signedness::Unsigned, ifTrue, ifFalse);
        case ir::Op::SLt: return branchLess(left, right, Signedness::Signed, ifTrue, ifFalse);
        // a <= b  ->  not b < a
        case ir::Op::ULe: return branchLess(right, left, Signedness::Unsigned, ifFalse, ifTrue);
        default: return branchLess(right, left, Signedness::Signed, ifFalse, ifTrue);
    }
}

}  // namespace poly8::mos6502
