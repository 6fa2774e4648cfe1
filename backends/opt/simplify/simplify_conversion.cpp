// The simplifier's rules for changes of width, and for doing an operation in a narrower type.
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

bool isExtension(Op op) { return op == Op::ZExt || op == Op::SExt; }

// The low bits of the result depend only on the low bits of the operands.
bool keepsLowBits(Op op) {
    return op == Op::Add || op == Op::Sub || op == Op::Mul || op == Op::And || op == Op::Or || op == Op::Xor ||
           op == Op::Shl;
}

bool isShift(Op op) { return op == Op::Shl || op == Op::LShr || op == Op::AShr; }

}  // namespace

ValueId Simplifier::resize(ValueId value, Type type, Op extension) {
    if (typeOf(value) == type) return value;
    return make(type < typeOf(value) ? Op::Trunc : extension, type, value);
}

bool Simplifier::truncatesFreely(ValueId value, Type type) const {
    const Node node = nodeOf(value);
    return node.op == Op::Const || ((isExtension(node.op) || node.op == Op::Concat) && typeOf(node.left) <= type);
}

ValueId Simplifier::simplifyExtension(const Node& node) {
    const Node source = nodeOf(node.left);
    if (source.op == Op::ZExt || source.op == node.op) return make(source.op, node.type, source.left);
    if (node.op == Op::SExt && rangeOf(node.left).isNonNegative()) return make(Op::ZExt, node.type, node.left);
    if (source.op != Op::Trunc) return kNone;
    const Range whole = rangeOf(source.left);
    const bool lostNothing = node.op == Op::ZExt ? whole.fitsUnsigned(source.type) : whole.fitsSigned(source.type);
    // Where bytes are separate, the extension says for free what the upper ones hold.
    return lostNothing && source.type < policy.narrowestCheapType ? resize(source.left, node.type, node.op) : kNone;
}

ValueId Simplifier::simplifyTrunc(const Node& node) {
    const Node source = nodeOf(node.left);
    if (isExtension(source.op)) return resize(source.left, node.type, source.op);
    if (source.op == Op::Trunc || source.op == Op::Concat) return resize(source.left, node.type);
    const int64_t half = bitsOf(source.type) / 2;
    if (constantIn(node.left, Op::LShr) == half || constantIn(node.left, Op::AShr) == half)
        return resize(make(Op::High, integerOfSize(half / 8), source.left), node.type);
    if (const std::optional<int64_t> mask = constantIn(node.left, Op::And); mask && (~*mask & maskOf(node.type)) == 0)
        return resize(source.left, node.type);
    if (!keepsLowBits(source.op) || (source.op == Op::Shl && !hasOneUse(node.left))) return kNone;
    // trunc(a + b)  ->  trunc(a) + trunc(b)
    const bool isFree =
        truncatesFreely(source.left, node.type) && (isShift(source.op) || truncatesFreely(source.right, node.type));
    const bool pays =
        hasOneUse(node.left)
            ? isFree || node.type >= policy.narrowestCheapType
            : isFree && source.op == Op::Add && node.type >= policy.narrowestCheapType && ranges &&
                  rangeOf(node.left).max - rangeOf(node.left).min <= static_cast<int64_t>(maskOf(node.type));
    if (!pays) return kNone;
    const ValueId left = resize(source.left, node.type);
    return make(source.op, node.type, left, isShift(source.op) ? source.right : resize(source.right, node.type));
}

ValueId Simplifier::simplifyHigh(const Node& node) {
    const Node source = nodeOf(node.left);
    if (source.op == Op::Concat) return source.right;
    if (source.op == Op::ZExt) return constant(node.type, 0);
    if (constantIn(node.left, Op::Shl) == bitsOf(node.type)) return resize(source.left, node.type);
    const bool isLogic = source.op == Op::And || source.op == Op::Or || source.op == Op::Xor;
    if (!isLogic || node.type < policy.narrowestCheapType || !hasOneUse(node.left)) return kNone;
    const ValueId left = make(Op::High, node.type, source.left);
    return make(source.op, left, make(Op::High, node.type, source.right));
}

ValueId Simplifier::simplifyConcat(const Node& node) {
    if (constantOf(node.right) == 0) return make(Op::ZExt, node.type, node.left);
    const Node low = nodeOf(node.left);
    const Node high = nodeOf(node.right);
    return low.op == Op::Trunc && high.op == Op::High && low.left == high.left ? low.left : kNone;
}

// a + b  ->  zext(trunc(a) + trunc(b)), if the result is small. Divisions and right shifts need small operands.
ValueId Simplifier::narrow(const Node& node) {
    if (node.type <= policy.narrowestCheapType) return kNone;
    const Range left = rangeOf(node.left);
    const Range right = rangeOf(node.right);
    const bool isSigned = node.op == Op::SDiv || node.op == Op::SRem || node.op == Op::AShr;
    const Range result = apply(node.op, node.type, left, right);
    for (const Type type : {Type::I8, Type::I16}) {
        if (type < policy.narrowestCheapType || type >= node.type) continue;
        bool fits = isSigned ? result.fitsSigned(type) : result.fitsUnsigned(type);
        if (isSigned)
            fits &= left.fitsSigned(type) && (isShift(node.op) || (right.fitsSigned(type) && right.signedMin > 0));
        else if (!keepsLowBits(node.op))
            fits &= left.fitsUnsigned(type) && right.fitsUnsigned(type);
        if (!fits) continue;
        const ValueId first = resize(node.left, type);
        const ValueId small = make(node.op, type, first, isShift(node.op) ? node.right : resize(node.right, type));
        return make(isSigned ? Op::SExt : Op::ZExt, node.type, small);
    }
    return kNone;
}

}  // namespace poly8::opt
