// The simplifier's rules for and, or, xor and shifts. Each function returns the value that replaces the operation, or
// kNone. In the rules, c and d are constants, and concat(low, high) joins two halves.
//
// Many rules use the known bits of a value's Range. An operand with other users stays after the rewrite, so a rule that
// would then add work asks for hasOneUse(). A constant operand of and, or and xor is always on the right.
//
// A Node is an operation's opcode, type and operands; one with a single operand has it in both `left` and `right`.
// make() gives the value of an operation, simplified in its turn, and takes a plain number as a constant. constantOf(v)
// is v's zero-extended value if v is a constant, and constantIn(v, op) is c if v is `x op c`. possibleOnes() are the
// bits that are not known to be 0. In the Policy, `eightBit` means the 6502, `interpreted` the VM, and neither of them
// the 68000.
#include <algorithm>

#include "backends/ir/evaluate.hpp"
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

// (x ^ y) ^ y  ->  x, and (x ^ y) ^ x  ->  y. `inner` is one operand of a Xor, and `other` is the other.
ValueId cancelXor(const Node& inner, ValueId other) {
    if (inner.op != Op::Xor) return ValueId::None;
    if (inner.left == other) return inner.right;
    if (inner.right == other) return inner.left;
    return ValueId::None;
}

}  // namespace

ValueId Simplifier::simplifyLogic(const Node& node) {
    // x ^ x  ->  0, and x & x, x | x  ->  x
    if (node.left == node.right) return node.op == Op::Xor ? constant(node.type, 0) : node.left;
    if (const std::optional<int64_t> mask = constantOf(node.right)) return simplifyLogicWithConstant(node, *mask);

    const Node left = nodeOf(node.left);
    const Node right = nodeOf(node.right);
    if (node.op == Op::Xor) {
        if (const ValueId rest = cancelXor(left, node.right); rest != kNone) return rest;
        if (const ValueId rest = cancelXor(right, node.left); rest != kNone) return rest;
    }

    // zext(x) & zext(y)  ->  zext(x & y), and so for | and ^: the upper bits are 0 either way. It makes one extension,
    // so at least one of the two must go.
    const bool extendAlike = left.op == Op::ZExt && right.op == Op::ZExt && typeOf(left.left) == typeOf(right.left);
    if (extendAlike && (hasOneUse(node.left) || hasOneUse(node.right)))
        return make(Op::ZExt, node.type, make(node.op, left.left, right.left));

    // concat(0, h) | zext(l)  ->  concat(l, h), and so for ^.
    return node.op == Op::And ? kNone : joinHalves(node);
}

ValueId Simplifier::simplifyLogicWithConstant(const Node& node, int64_t mask) {
    const Node left = nodeOf(node.left);
    const Range range = rangeOf(node.left);
    const int64_t possibleOnes = range.possibleOnes();
    const int64_t knownOnes = range.ones;
    const bool maskCoversValue = (possibleOnes & ~mask) == 0;

    if (node.op == Op::And) {
        // x & c  ->  x, if it clears no bit that x can have; or a constant, if every bit that it keeps is known.
        if (maskCoversValue) return node.left;
        if ((possibleOnes & mask & ~knownOnes) == 0) return constant(node.type, knownOnes & mask);
    } else if (node.op == Op::Or) {
        // x | c  ->  x, if x has all those bits already; or c, if x can have no others.
        if ((mask & ~knownOnes) == 0) return node.left;
        if (maskCoversValue) return node.right;
    } else {
        // x ^ 0  ->  x, and (x < y) ^ 1  ->  y <= x: `not` of a comparison is the opposite comparison.
        if (mask == 0) return node.left;
        if (mask == 1 && has(left.op, Compares)) return compare(negated(relationOf(left.op)), left.left, left.right);
    }

    // (x & c) & d  ->  x & (c & d), and so for | and ^. It is one operation for one even if the inner one is shared.
    if (const std::optional<int64_t> inner = constantIn(node.left, node.op))
        return make(node.op, left.left, static_cast<int64_t>(*evaluate(node.op, node.type, node.type, *inner, mask)));

    // (x | c) & d  ->  x & d, and so for ^, if d clears every bit of c.
    if (node.op == Op::And && (left.op == Op::Or || left.op == Op::Xor)) {
        const std::optional<int64_t> inner = constantOf(left.right);
        if (inner && (*inner & mask) == 0) return make(Op::And, left.left, mask);
    }
    return kNone;
}

ValueId Simplifier::simplifyShift(const Node& node) {
    // 0 << n  ->  0
    if (constantOf(node.left) == 0) return node.left;

    // An arithmetic shift of what is never negative is a logical one, which need not copy the sign.
    if (node.op == Op::AShr && rangeOf(node.left).isNonNegative()) return make(Op::LShr, node.left, node.right);

    const std::optional<int64_t> count = constantOf(node.right);
    if (!count) return kNone;
    if (*count == 0) return node.left;

    // The IR does not take a count modulo the width, so a shift by the whole width or more leaves 0, or copies of the
    // sign.
    const int64_t bits = bitsOf(node.type);
    if (*count >= bits) return node.op == Op::AShr ? make(Op::AShr, node.left, bits - 1) : constant(node.type, 0);

    const ValueId combined = combineShiftWithOperand(node, *count);
    return combined != kNone ? combined : shiftByHalves(node, *count);
}

// The count is more than 0 and less than the width.
ValueId Simplifier::combineShiftWithOperand(const Node& node, int64_t count) {
    const Node left = nodeOf(node.left);

    // (x << c) << d  ->  x << (c + d), and so for both right shifts. Not if x << c is shared, on a real CPU: it pays
    // for each bit, so going on from there is cheaper. The sum is capped at the width, which has the same effect as any
    // larger count and still fits a byte.
    const std::optional<int64_t> innerCount = constantIn(node.left, node.op);
    if (innerCount && (hasOneUse(node.left) || policy.interpreted))
        return make(node.op, left.left, std::min<int64_t>(*innerCount + count, bitsOf(node.type)));

    // (x >> c) << c and (x << c) >> c only clear bits, which one mask does.
    const auto allOnes = static_cast<int64_t>(maskOf(node.type));
    if (node.op == Op::Shl && constantIn(node.left, Op::LShr) == count)
        return make(Op::And, left.left, allOnes << count);
    if (node.op == Op::LShr && constantIn(node.left, Op::Shl) == count)
        return make(Op::And, left.left, allOnes >> count);

    // A left shift is a product, and has the same rules:
    // (x * c) << d  ->  x * (c << d)
    // (x + c) << d  ->  (x << d) + (c << d), whose constant may fold into an address.
    if (node.op != Op::Shl || !hasOneUse(node.left)) return kNone;
    if (const std::optional<int64_t> factor = constantIn(node.left, Op::Mul))
        return make(Op::Mul, left.left, *factor << count);
    if (const std::optional<int64_t> added = constantIn(node.left, Op::Add))
        return make(Op::Add, make(Op::Shl, left.left, node.right), *added << count);
    return kNone;
}

// For a word:  x << 9  ->  concat(0, trunc(x) << 1), and x >> 9  ->  zext(high(x) >> 1).
// The 6502 keeps the halves of a value apart, so taking and joining them is free, and only one half is left to shift.
ValueId Simplifier::shiftByHalves(const Node& node, int64_t count) {
    const int64_t halfBits = bitsOf(node.type) / 2;
    if (!policy.eightBit || node.type == Type::I8 || count < halfBits) return kNone;
    const Type half = integerOfSize(halfBits / 8);

    if (node.op == Op::Shl) {
        const ValueId high = make(Op::Shl, make(Op::Trunc, half, node.left), count - halfBits);
        return make(Op::Concat, node.type, constant(half, 0), high);
    }
    const ValueId low = make(node.op, make(Op::High, half, node.left), count - halfBits);
    return make(node.op == Op::AShr ? Op::SExt : Op::ZExt, node.type, low);
}

// concat(0, h) | zext(l)  ->  concat(l, h), in either order. The operands share no bit, so it holds for + and ^ too.
// This is what is left of (h << 8) | l, the usual way to build a word, which then needs no instruction on the 6502. l
// is narrower than the whole, and so at most a half.
ValueId Simplifier::joinHalves(const Node& node) {
    const auto join = [&](const Node& upper, const Node& lower) {
        if (upper.op != Op::Concat || constantOf(upper.left) != 0 || lower.op != Op::ZExt) return kNone;
        return make(Op::Concat, node.type, resize(lower.left, typeOf(upper.left)), upper.right);
    };

    const Node left = nodeOf(node.left);
    const Node right = nodeOf(node.right);
    const ValueId joined = join(left, right);
    return joined != kNone ? joined : join(right, left);
}

}  // namespace poly8::opt
