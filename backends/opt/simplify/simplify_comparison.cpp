// The simplifier's rules for comparisons.
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

Relation withoutSign(Relation relation) {
    constexpr uint32_t kDistance = index(Relation::Less) - index(Relation::Below);
    return isSigned(relation) ? static_cast<Relation>(index(relation) - kDistance) : relation;
}

}  // namespace

ValueId Simplifier::compare(Relation relation, ValueId left, ValueId right) {
    const Instruction test = comparisonFor({relation, left, right});
    return make(test.op, Type::I8, test.operands[0], test.operands[1]);
}

ValueId Simplifier::compare(Relation relation, ValueId left, int64_t right) {
    return compare(relation, left, constant(typeOf(left), right));
}

ValueId Simplifier::simplifyComparison(const Node& node) {
    Condition condition{relationOf(node.op), node.left, node.right};
    if (function.isConstant(condition.left)) condition = condition.mirror();
    std::optional<bool> known;
    if (condition.left == condition.right)
        known = !isStrict(condition.relation);
    else if (ranges)
        known = ranges->decide(condition, block);
    if (!known) known = decide(condition.relation, rangeOf(condition.left), rangeOf(condition.right));
    if (known) return constant(Type::I8, *known ? 1 : 0);
    const ValueId simpler = isOrder(condition.relation) ? simplifyOrdering(condition) : simplifyEquality(condition);
    return simpler != kNone ? simpler : narrowComparison(condition);
}

ValueId Simplifier::simplifyEquality(const Condition& condition) {
    const auto [relation, value, other] = condition;
    const bool wantsEqual = relation == Relation::Equal;
    const Node left = nodeOf(value);
    const Node right = nodeOf(other);
    if (left.op == Op::Address && right.op == Op::Address && function[value].symbol == function[other].symbol)
        return constant(Type::I8, wantsEqual ? 0 : 1);
    // No variable lies at address 0, which is the null pointer.
    if (left.op == Op::Address && constantOf(other) == 0 && function[value].immediate == 0 &&
        module[function[value].symbol].kind == SymbolKind::Variable && !policy.eightBit)
        return constant(Type::I8, wantsEqual ? 0 : 1);
    // x + c == y + c  ->  x == y
    if (left.op == Op::Add && right.op == Op::Add && left.right == right.right && hasOneUse(value))
        return compare(relation, left.left, right.left);
    const std::optional<int64_t> wanted = constantOf(other);
    if (!wanted) return kNone;
    if (left.type == Type::I8 && *wanted <= 1 && rangeOf(value).max <= 1) {
        if (wantsEqual == (*wanted == 1)) return value;
        if (has(left.op, Compares)) return make(Op::Xor, value, 1);
        if (*wanted == 1) return compare(negated(relation), value, int64_t{0});
    }
    if (!hasOneUse(value)) return kNone;
    // A counter is tested after its step, whose other use may not be made yet.
    if (const std::optional<int64_t> step = constantIn(value, Op::Add); step && function[left.left].op != Op::Phi)
        return compare(relation, left.left, *wanted - *step);
    if (const std::optional<int64_t> flips = constantIn(value, Op::Xor))
        return compare(relation, left.left, *wanted ^ *flips);
    if (*wanted == 0 && (left.op == Op::Sub || left.op == Op::Xor)) return compare(relation, left.left, left.right);
    const std::optional<int64_t> mask = constantIn(value, Op::And);
    if (!mask) return kNone;
    // x & 4 == 4  ->  x & 4 != 0, and x & $80 != 0  ->  x < 0
    if (*wanted == *mask && (*mask & (*mask - 1)) == 0) return compare(negated(relation), value, int64_t{0});
    if (*wanted != 0) return kNone;
    const uint32_t bits = bitsOf(left.type);
    if (*mask == int64_t{1} << (bits - 1))
        return compare(wantsEqual ? Relation::GreaterOrEqual : Relation::Less, left.left, int64_t{0});
    // (x >> 3) & 1 != 0  ->  x & 8 != 0
    if (const std::optional<int64_t> count = constantIn(left.left, Op::LShr);
        count && hasOneUse(left.left) && *count < bits)
        return compare(relation, make(Op::And, nodeOf(left.left).left, *mask << *count), int64_t{0});
    return kNone;
}

ValueId Simplifier::simplifyOrdering(const Condition& condition) {
    const auto [relation, value, other] = condition;
    const Range left = rangeOf(value);
    if (isSigned(relation) && left.isNonNegative() && rangeOf(other).isNonNegative())
        return compare(withoutSign(relation), value, other);
    const std::optional<int64_t> limit = constantOf(other);
    if (!limit) return kNone;
    // The bound is not at the end of its type, or the comparison would have been decided.
    switch (relation) {
        case Relation::BelowOrEqual: return compare(Relation::Below, value, *limit + 1);
        case Relation::Above: return compare(Relation::AboveOrEqual, value, *limit + 1);
        case Relation::LessOrEqual: return compare(Relation::Less, value, *limit + 1);
        case Relation::Greater: return compare(Relation::GreaterOrEqual, value, *limit + 1);
        default: break;
    }
    if (!isSigned(relation) && *limit == 1)
        return compare(isUpperBound(relation) ? Relation::Equal : Relation::NotEqual, value, int64_t{0});
    return kNone;
}

// Compares the low parts, if both values fit there. Extensions are looked through on every CPU.
ValueId Simplifier::narrowComparison(const Condition& condition) {
    const auto [relation, first, second] = condition;
    if (typeOf(first) == Type::I8) return kNone;
    const Range both = either(rangeOf(first), rangeOf(second));
    for (const Type type : {Type::I8, Type::I16}) {
        if (type >= typeOf(first)) break;
        if (type < policy.narrowestCheapType && !(truncatesFreely(first, type) && truncatesFreely(second, type)))
            continue;
        const auto mask = static_cast<int64_t>(maskOf(type));
        const bool isDistinct =
            !isOrder(relation) && (both.max - both.min <= mask || both.signedMax - both.signedMin <= mask);
        if (!isDistinct && !both.fitsUnsigned(type) && !both.fitsSigned(type)) continue;
        const ValueId left = resize(first, type);
        return compare(both.fitsUnsigned(type) ? withoutSign(relation) : relation, left, resize(second, type));
    }
    return kNone;
}

}  // namespace poly8::opt
