// The simplifier's rules for changes of width, and for doing an operation in a narrower type. Each rule returns the
// value that replaces the operation, or kNone. trunc takes the low bits, high the upper half, and concat(low, high)
// joins two halves.
//
// On the 6502 a word operation costs twice a byte's, and on the 68000 a long is slower than a word. So truncations are
// pushed towards the operands and extensions towards the users, and the two cancel where they meet. That stops at
// Policy::narrowestCheapType, below which nothing is gained. That type is I8 on the 6502, I16 on the 68000 and I32 on
// the VM, and isWorthNarrowingTo() is true of it and of all wider ones.
//
// A Node is an operation's opcode, type and operands; one with a single operand has it in both `left` and `right`.
// make() gives the value of an operation, simplified in its turn, and takes a plain number as a constant. constantOf(v)
// is v's zero-extended value if v is a constant, and constantIn(v, op) is c if v is `x op c`. hasOneUse(v) says that v
// dies if its user is rewritten.
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

// The low bits of the result depend only on the low bits of the operands, since carries move only upwards.
bool keepsLowBits(Op op) {
    switch (op) {
        case Op::Add:
        case Op::Sub:
        case Op::Mul:
        case Op::And:
        case Op::Or:
        case Op::Xor:
        case Op::Shl: return true;
        default: return false;
    }
}

bool isSignedOperation(Op op) { return op == Op::SDiv || op == Op::SRem || op == Op::AShr; }

// Whether the operation, done in the narrower `type` and then extended, gives the same for all values in the ranges.
bool isExactIn(Type type, Op op, const Range& left, const Range& right, const Range& result) {
    // Such an operation is right in its low bits anyway, even if an operand does not fit. So it is enough that the
    // result has no other bits.
    if (keepsLowBits(op)) return result.fitsUnsigned(type);

    // Divisions and right shifts bring upper bits down, so their operands must fit as well. An unsigned division by
    // zero gives all ones, so a quotient that fits also shows that the divisor is not 0.
    if (!isSignedOperation(op)) return result.fitsUnsigned(type) && left.fitsUnsigned(type) && right.fitsUnsigned(type);
    if (!result.fitsSigned(type) || !left.fitsSigned(type)) return false;

    // A positive divisor rules out division by zero, and -128 / -1, which overflows only in the narrow type.
    return has(op, Shifts) || (right.fitsSigned(type) && right.signedMin > 0);
}

}  // namespace

// Truncates, extends by `extension`, or does nothing.
ValueId Simplifier::resize(ValueId value, Type type, Op extension) {
    if (typeOf(value) == type) return value;
    return make(isNarrower(type, typeOf(value)) ? Op::Trunc : extension, type, value);
}

// Whether its truncation folds away: it is a constant, or was made from something that is no wider than `type`.
bool Simplifier::truncatesFreely(ValueId value, Type type) const {
    const Node node = nodeOf(value);
    if (node.op == Op::Const) return true;
    return (isExtension(node.op) || node.op == Op::Concat) && !isNarrower(type, typeOf(node.left));
}

// The same operation on truncated operands. A shift's count is a byte in any type.
ValueId Simplifier::makeInNarrowerType(const Node& node, Type type) {
    const ValueId left = resize(node.left, type);
    const ValueId right = has(node.op, Shifts) ? node.right : resize(node.right, type);
    return make(node.op, type, left, right);
}

ValueId Simplifier::simplifyExtension(const Node& node) {
    // Two extensions of one kind are one. So is sext(zext(x)), whose sign bit is 0.
    const Node source = nodeOf(node.left);
    if (source.op == Op::ZExt || source.op == node.op) return make(source.op, node.type, source.left);

    // sext(x)  ->  zext(x), if x is never negative. Then the upper half is a constant.
    if (node.op == Op::SExt && rangeOf(node.left).isNonNegative()) return make(Op::ZExt, node.type, node.left);

    // zext(trunc(x))  ->  x, if the truncation lost nothing, and likewise for sext. Not where the narrow type is a
    // cheap one: there the pair says for free that the upper half is 0, and narrowing has made it on purpose.
    if (source.op != Op::Trunc || isWorthNarrowingTo(source.type)) return kNone;
    const Range whole = rangeOf(source.left);
    const bool lostNothing = node.op == Op::ZExt ? whole.fitsUnsigned(source.type) : whole.fitsSigned(source.type);
    return lostNothing ? resize(source.left, node.type, node.op) : kNone;
}

ValueId Simplifier::simplifyTrunc(const Node& node) {
    // trunc(zext(x)), trunc(trunc(x)) and trunc(concat(x, high))  ->  x, resized as needed
    const Node source = nodeOf(node.left);
    if (isExtension(source.op)) return resize(source.left, node.type, source.op);
    if (source.op == Op::Trunc || source.op == Op::Concat) return resize(source.left, node.type);

    // trunc(x >> 8)  ->  high(x) for a word, and likewise for a long: a choice of bytes in place of a shift.
    const int64_t halfBits = bitsOf(source.type) / 2;
    if (constantIn(node.left, Op::LShr) == halfBits || constantIn(node.left, Op::AShr) == halfBits)
        return resize(make(Op::High, integerOfSize(halfBits / 8), source.left), node.type);

    // trunc(x & $ff)  ->  trunc(x), if the mask clears only bits that are cut off anyway.
    const std::optional<int64_t> mask = constantIn(node.left, Op::And);
    if (mask && (~*mask & maskOf(node.type)) == 0) return resize(source.left, node.type);

    // trunc(x + y)  ->  trunc(x) + trunc(y)
    if (!keepsLowBits(source.op) || !paysToTruncateOperands(node.left, node.type)) return kNone;
    return makeInNarrowerType(source, node.type);
}

bool Simplifier::paysToTruncateOperands(ValueId wide, Type type) const {
    const Node source = nodeOf(wide);
    const bool operandsAreFree =
        truncatesFreely(source.left, type) && (has(source.op, Shifts) || truncatesFreely(source.right, type));

    // The wide operation dies. Even where the narrow one is no cheaper, conversions may die with it.
    if (hasOneUse(wide)) return operandsAreFree || isWorthNarrowingTo(type);

    // Otherwise this adds an operation, which pays only if the wide one's other users will follow. They do for the step
    // of a narrowed counter:
    //
    //     next = zext(i) + 1;  if next != 256 goto loop     ; its users are the test and the phi's trunc
    //
    // `next` may reach 256, but has at most 256 values, so the test narrows to `trunc(next) != 0`, and the wide sum
    // dies. That is a guess from the shape, and is made only when the range analysis (`ranges`) is there to narrow the
    // test.
    if (source.op != Op::Add || !operandsAreFree || !isWorthNarrowingTo(type) || !ranges) return false;
    const Range range = rangeOf(wide);
    return range.max - range.min <= static_cast<int64_t>(maskOf(type));
}

ValueId Simplifier::simplifyHigh(const Node& node) {
    // high(concat(l, h))  ->  h, and high(x << 8)  ->  trunc(x) for a word. high(zext(x))  ->  0, since x is at most
    // half as wide as its extension.
    const Node source = nodeOf(node.left);
    if (source.op == Op::Concat) return source.right;
    if (source.op == Op::ZExt) return constant(node.type, 0);
    if (constantIn(node.left, Op::Shl) == bitsOf(node.type)) return resize(source.left, node.type);

    // high(x & y)  ->  high(x) & high(y), which leaves the low half uncomputed. Not for sums, which carry into it.
    const bool isBitwise = source.op == Op::And || source.op == Op::Or || source.op == Op::Xor;
    if (!isBitwise || !isWorthNarrowingTo(node.type) || !hasOneUse(node.left)) return kNone;
    const ValueId left = make(Op::High, node.type, source.left);
    const ValueId right = make(Op::High, node.type, source.right);
    return make(source.op, left, right);
}

ValueId Simplifier::simplifyConcat(const Node& node) {
    // concat(l, 0)  ->  zext(l), which more rules know.
    if (constantOf(node.right) == 0) return make(Op::ZExt, node.type, node.left);

    // concat(trunc(x), high(x))  ->  x. The types need no test: High gives exactly half of x, and concat's two operands
    // have one type.
    const Node low = nodeOf(node.left);
    const Node high = nodeOf(node.right);
    const bool areHalvesOfOne = low.op == Op::Trunc && high.op == Op::High && low.left == high.left;
    return areHalvesOfOne ? low.left : kNone;
}

// x + y  ->  zext(trunc(x) + trunc(y)), in the narrowest cheap type in which the ranges show it to be exact.
ValueId Simplifier::narrowByRange(const Node& node) {
    if (!isNarrower(policy.narrowestCheapType, node.type)) return kNone;

    const Range left = rangeOf(node.left);
    const Range right = rangeOf(node.right);
    const Range result = apply(node.op, node.type, left, right);
    for (const Type type : {Type::I8, Type::I16}) {
        if (!isWorthNarrowingTo(type) || !isNarrower(type, node.type)) continue;
        if (!isExactIn(type, node.op, left, right, result)) continue;

        const Op extension = isSignedOperation(node.op) ? Op::SExt : Op::ZExt;
        return make(extension, node.type, makeInNarrowerType(node, type));
    }
    return kNone;
}

}  // namespace poly8::opt
