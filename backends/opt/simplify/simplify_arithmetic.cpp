// The simplifier's rules for sums, products, bits and shifts.
#include <algorithm>
#include <bit>

#include "backends/ir/evaluate.hpp"
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

std::optional<int> exponentOf(std::optional<int64_t> value) {
    if (!value || !std::has_single_bit(static_cast<uint64_t>(*value))) return std::nullopt;
    return std::countr_zero(static_cast<uint64_t>(*value));
}

}  // namespace

ValueId Simplifier::simplifyAdd(const Node& node) {
    const Node left = nodeOf(node.left);
    const Node right = nodeOf(node.right);
    if (constantOf(node.right) == 0) return node.left;
    if (constantOf(node.left) == 0) return node.right;
    if (left.op == Op::Address && right.op == Op::Const)
        return function.address(node.type, function[node.left].symbol,
                                function[node.left].immediate + *constantOf(node.right));
    if (left.op == Op::Const && right.op == Op::Address) return make(Op::Add, node.right, node.left);
    if (isFixed(node.right)) {
        const auto combines = [&](ValueId term) {
            return isFixed(term) && (right.op == Op::Const || function.isConstant(term));
        };
        // (x + c) + d  ->  x + (c + d), and (c - x) + d  ->  (c + d) - x
        // A counter's next value is a better operand than its last, and branches tell more about it.
        const bool isCounter = left.op == Op::Add && node.type == Type::I8 && function[left.left].op == Op::Phi &&
                               constantOf(node.right) == 255 && left.right == node.right;
        const bool stepsOn = !hasOneUse(node.left) && (isCounter || (addressingIsChosen && !policy.interpreted));
        if (left.op == Op::Add && combines(left.right) && !stepsOn)
            return make(Op::Add, left.left, make(Op::Add, left.right, node.right));
        if (left.op == Op::Sub && combines(left.left) && hasOneUse(node.left))
            return make(Op::Sub, make(Op::Add, left.left, node.right), left.right);
        // zext(x + c) + d  ->  zext(x) + (c + d), if the narrow sum does not wrap
        if (left.op == Op::ZExt && right.op == Op::Address && constantIn(left.left, Op::Add)) {
            const Node sum = nodeOf(left.left);
            const Range before = rangeOf(sum.left);
            const int64_t step = signedValue(sum.type, *constantOf(sum.right));
            if (before.min + step >= 0 && before.max + step <= static_cast<int64_t>(maskOf(sum.type)))
                return make(Op::Add, make(Op::ZExt, node.type, sum.left), make(Op::Add, node.right, step));
        }
        return kNone;
    }
    if (node.left == node.right) return make(Op::Shl, node.left, 1);
    if (right.op == Op::Sub && constantOf(right.left) == 0) return make(Op::Sub, node.left, right.right);
    if (left.op == Op::Sub && constantOf(left.left) == 0) return make(Op::Sub, node.right, left.right);
    if (left.op == Op::Sub && left.right == node.right) return left.left;
    if (right.op == Op::Sub && right.right == node.left) return right.left;
    // (x + c) + (y + d)  ->  (x + y) + (c + d)
    if (constantIn(node.left, Op::Add) && constantIn(node.right, Op::Add) && hasOneUse(node.left) &&
        hasOneUse(node.right))
        return make(Op::Add, make(Op::Add, left.left, right.left), *constantOf(left.right) + *constantOf(right.right));
    return joinHalves(node);
}

ValueId Simplifier::simplifySub(const Node& node) {
    const Node left = nodeOf(node.left);
    const Node right = nodeOf(node.right);
    if (node.left == node.right) return constant(node.type, 0);
    if (const std::optional<int64_t> amount = constantOf(node.right)) return make(Op::Add, node.left, -*amount);
    const auto sameSymbol = [&](ValueId first, ValueId second) {
        return isFixed(first) && isFixed(second) && function[first].symbol == function[second].symbol;
    };
    if (sameSymbol(node.left, node.right))
        return constant(node.type, function[node.left].immediate - function[node.right].immediate);
    if (left.op == Op::Add) {
        if (left.left == node.right) return left.right;
        if (left.right == node.right) return left.left;
        if (sameSymbol(left.right, node.right)) return make(Op::Add, left.left, make(Op::Sub, left.right, node.right));
        if (right.op == Op::Add && left.left == right.left) return make(Op::Sub, left.right, right.right);
    }
    if (right.op == Op::Sub && right.left == node.left) return right.right;
    if (right.op == Op::Sub && constantOf(right.left) == 0) return make(Op::Add, node.left, right.right);
    if (const std::optional<int64_t> inner = constantIn(node.right, Op::Add)) {
        if (right.left == node.left) return constant(node.type, -*inner);
        if (isFixed(node.left)) return make(Op::Sub, make(Op::Add, node.left, -*inner), right.left);
    }
    // -1 - x  ->  ~x, and 1 - b  ->  not b: no borrow can arise.
    if (const std::optional<int64_t> from = constantOf(node.left);
        from && (rangeOf(node.right).possibleOnes() & ~*from) == 0)
        return make(Op::Xor, node.right, *from);
    return kNone;
}

ValueId Simplifier::simplifyMul(const Node& node) {
    const std::optional<int64_t> factor = constantOf(node.right);
    if (!factor) return kNone;
    if (*factor == 0) return node.right;
    if (const std::optional<int> exponent = exponentOf(factor)) return make(Op::Shl, node.left, *exponent);
    if (signedValue(node.type, *factor) == -1) return make(Op::Sub, constant(node.type, 0), node.left);
    const Node left = nodeOf(node.left);
    if (!hasOneUse(node.left)) return kNone;
    const auto times = [&](int64_t other) {
        return static_cast<int64_t>(static_cast<uint64_t>(*factor) * static_cast<uint64_t>(other));
    };
    if (const std::optional<int64_t> inner = constantIn(node.left, Op::Mul))
        return make(Op::Mul, left.left, times(*inner));
    if (const std::optional<int64_t> count = constantIn(node.left, Op::Shl); count && *count < 32)
        return make(Op::Mul, left.left, times(int64_t{1} << *count));
    // (x + c) * d  ->  x * d + c * d, whose constant may fold into an address.
    if (const std::optional<int64_t> inner = constantIn(node.left, Op::Add))
        return make(Op::Add, make(Op::Mul, left.left, node.right), times(*inner));
    return kNone;
}

ValueId Simplifier::simplifyDivision(const Node& node) {
    const bool isRemainder = node.op == Op::URem || node.op == Op::SRem;
    if (constantOf(node.right) == 1) return isRemainder ? constant(node.type, 0) : node.left;
    const Range dividend = rangeOf(node.left);
    const Range divisor = rangeOf(node.right);
    if (node.op == Op::SDiv || node.op == Op::SRem) {
        if (!dividend.isNonNegative() || !divisor.isNonNegative()) return kNone;
        return make(isRemainder ? Op::URem : Op::UDiv, node.left, node.right);
    }
    if (dividend.max < divisor.min) return isRemainder ? node.left : constant(node.type, 0);
    // x / 8  ->  x >> 3. Unsigned only: a shift rounds a negative number the wrong way.
    const std::optional<int> exponent = exponentOf(constantOf(node.right));
    if (!exponent) return kNone;
    return isRemainder ? make(Op::And, node.left, (int64_t{1} << *exponent) - 1) : make(Op::LShr, node.left, *exponent);
}

ValueId Simplifier::simplifyLogic(const Node& node) {
    if (node.left == node.right) return node.op == Op::Xor ? constant(node.type, 0) : node.left;
    if (const std::optional<int64_t> mask = constantOf(node.right)) return simplifyMask(node, *mask);
    const Node left = nodeOf(node.left);
    const Node right = nodeOf(node.right);
    if (node.op == Op::Xor) {
        if (left.op == Op::Xor && (left.left == node.right || left.right == node.right))
            return left.left == node.right ? left.right : left.left;
        if (right.op == Op::Xor && (right.left == node.left || right.right == node.left))
            return right.left == node.left ? right.right : right.left;
    }
    // zext(a) & zext(b)  ->  zext(a & b)
    if (left.op == Op::ZExt && right.op == Op::ZExt && typeOf(left.left) == typeOf(right.left) &&
        (hasOneUse(node.left) || hasOneUse(node.right)))
        return make(Op::ZExt, node.type, make(node.op, left.left, right.left));
    return node.op == Op::And ? kNone : joinHalves(node);
}

ValueId Simplifier::simplifyMask(const Node& node, int64_t mask) {
    const Node left = nodeOf(node.left);
    const Range range = rangeOf(node.left);
    const int64_t possible = range.possibleOnes();
    if (node.op == Op::And) {
        if ((possible & ~mask) == 0) return node.left;
        if ((possible & mask & ~int64_t{range.ones}) == 0) return constant(node.type, range.ones & mask);
    } else if (mask == 0) {
        return node.left;
    } else if (node.op == Op::Or) {
        if ((mask & ~int64_t{range.ones}) == 0) return node.left;
        if ((possible & ~mask) == 0) return node.right;
    } else if (mask == 1 && has(left.op, Compares)) {
        return compare(negated(relationOf(left.op)), left.left, left.right);
    }
    if (const std::optional<int64_t> inner = constantIn(node.left, node.op))
        return make(node.op, left.left, static_cast<int64_t>(*evaluate(node.op, node.type, node.type, *inner, mask)));
    if (node.op != Op::And) return kNone;
    // (x | c) & d  ->  x & d, if d drops all of c. Likewise for ^.
    for (const Op op : {Op::Or, Op::Xor})
        if (const std::optional<int64_t> inner = constantIn(node.left, op); inner && (*inner & mask) == 0)
            return make(Op::And, left.left, mask);
    return kNone;
}

ValueId Simplifier::simplifyShift(const Node& node) {
    if (constantOf(node.left) == 0) return node.left;
    if (node.op == Op::AShr && rangeOf(node.left).isNonNegative()) return make(Op::LShr, node.left, node.right);
    const std::optional<int64_t> count = constantOf(node.right);
    if (!count) return kNone;
    const int64_t bits = bitsOf(node.type);
    if (*count == 0) return node.left;
    if (*count >= bits) return node.op == Op::AShr ? make(Op::AShr, node.left, bits - 1) : constant(node.type, 0);
    const Node left = nodeOf(node.left);
    const auto ones = static_cast<int64_t>(maskOf(node.type));
    if (const std::optional<int64_t> inner = constantIn(node.left, node.op);
        inner && (hasOneUse(node.left) || policy.interpreted))
        return make(node.op, left.left, std::min(*inner + *count, bits));
    if (node.op == Op::Shl && constantIn(node.left, Op::LShr) == count) return make(Op::And, left.left, ones << *count);
    if (node.op == Op::LShr && constantIn(node.left, Op::Shl) == count) return make(Op::And, left.left, ones >> *count);
    if (node.op == Op::Shl && hasOneUse(node.left)) {
        if (const std::optional<int64_t> inner = constantIn(node.left, Op::Mul))
            return make(Op::Mul, left.left, *inner << *count);
        if (const std::optional<int64_t> inner = constantIn(node.left, Op::Add))
            return make(Op::Add, make(Op::Shl, left.left, node.right), *inner << *count);
    }
    // x >> 8  ->  zext(high x), and x << 8  ->  concat(0, trunc x), where halves are separate anyway.
    if (!policy.eightBit || node.type == Type::I8 || *count < bits / 2) return kNone;
    const Type half = integerOfSize(bits / 16);
    if (node.op == Op::Shl)
        return make(Op::Concat, node.type, constant(half, 0),
                    make(Op::Shl, make(Op::Trunc, half, node.left), *count - bits / 2));
    const ValueId upper = make(node.op, make(Op::High, half, node.left), *count - bits / 2);
    return make(node.op == Op::AShr ? Op::SExt : Op::ZExt, node.type, upper);
}

// concat(0, h) | zext(l)  ->  concat(l, h). Also for + and ^.
ValueId Simplifier::joinHalves(const Node& node) {
    for (const auto& [first, second] : {std::pair(node.left, node.right), std::pair(node.right, node.left)}) {
        const Node upper = nodeOf(first);
        const Node lower = nodeOf(second);
        if (upper.op == Op::Concat && constantOf(upper.left) == 0 && lower.op == Op::ZExt)
            return make(Op::Concat, node.type, resize(lower.left, typeOf(upper.left)), upper.right);
    }
    return kNone;
}

}  // namespace poly8::opt
