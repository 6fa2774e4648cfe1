// The simplifier's rules for comparisons. Each rule returns the value that replaces the comparison, or kNone. In the
// rules, c and d are constants, and what is shown for == holds for != too.
//
// The IR has only ==, !=, < and <=. The rules work on a Condition instead, which also has > and >=, so that a constant
// can always stand on the right. They try to decide the comparison, then to strip operations off its operands, and
// then to narrow it. Many aim at a comparison with 0, which is free on both CPUs: the instruction that computes a value
// sets the zero and sign flags.
//
// A Node is an operation's opcode, type and operands; one with a single operand has it in both `left` and `right`.
// make() gives the value of an operation, simplified in its turn, and takes a plain number as a constant. constantOf(v)
// is v's zero-extended value if v is a constant, and constantIn(v, op) is c if v is `x op c`. A Range has unsigned
// bounds (`min`, `max`), signed bounds, and masks of the bits that are known to be `zeros` and `ones`. Below and Above
// are the unsigned relations, and Less and Greater the signed ones.
//
// hasOneUse() reads counts that were taken before the simplifier began its run over the function, and that lag behind
// its rewrites. That is good enough, since it only ever decides whether a rule pays: each rule is right with any number
// of uses.
#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {

// Like make(), for a comparison.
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

    if (const std::optional<bool> outcome = outcomeOf(condition)) return constant(Type::I8, *outcome ? 1 : 0);

    const ValueId simpler = isOrder(condition.relation) ? simplifyOrdering(condition) : simplifyEquality(condition);
    return simpler != kNone ? simpler : narrowComparison(condition);
}

// Whether it always or never holds in the current block. This is what removes most run-time checks.
std::optional<bool> Simplifier::outcomeOf(const Condition& condition) const {
    // x compared with x. isStrict() is true of the relations that fail for equal operands: <, > and also !=.
    if (condition.left == condition.right) return !isStrict(condition.relation);

    // The analysis also knows how two values relate from the branches that lead here, as i < n does inside a loop.
    if (ranges)
        if (const std::optional<bool> outcome = ranges->decide(condition, block)) return outcome;

    // `ranges`, the analysis of the whole function, is absent from the simplifier's quick runs, and in a function that
    // assembly may enter. rangeOf() then still knows what a value's own operation shows: x & 7 is at most 7.
    return decide(condition.relation, rangeOf(condition.left), rangeOf(condition.right));
}

ValueId Simplifier::simplifyEquality(const Condition& condition) {
    const auto [relation, value, other] = condition;
    const Node left = nodeOf(value);
    const Node right = nodeOf(other);

    if (left.op == Op::Address) {
        // &a == &(a + 1)  ->  false. A function has one value for each distinct address, and a value compared with
        // itself has been decided, so these two differ in offset.
        const bool differInOffset = right.op == Op::Address && function[value].symbol == function[other].symbol;

        // &a == 0  ->  false. Not on the 6502 (`eightBit`), where a variable may lie in zero page, and so at address 0.
        // A symbol of another kind may have any address that the program gives it.
        const bool isNullTest = constantOf(other) == 0 && function[value].immediate == 0;
        const bool isNeverNull = module[function[value].symbol].kind == SymbolKind::Variable && !policy.eightBit;

        if (differInOffset || (isNullTest && isNeverNull))
            return constant(Type::I8, relation == Relation::Equal ? 0 : 1);
    }

    // x + z == y + z  ->  x == y. Adding z maps values one to one even where it wraps, which is not so for orderings.
    // Whether it pays is judged by the left sum alone: if that dies, an addition is saved.
    if (left.op == Op::Add && right.op == Op::Add && left.right == right.right && hasOneUse(value))
        return compare(relation, left.left, right.left);

    const std::optional<int64_t> wanted = constantOf(other);
    return wanted ? simplifyEqualityToConstant(relation, value, *wanted) : kNone;
}

ValueId Simplifier::simplifyEqualityToConstant(Relation relation, ValueId value, int64_t wanted) {
    const Node node = nodeOf(value);

    // A bool here is any byte that is known to be 0 or 1. `wanted` is zero-extended, and so never negative.
    if (node.type == Type::I8 && wanted <= 1 && rangeOf(value).max <= 1) {
        // For a bool:  b == 1 and b != 0  ->  b
        const bool asksIfTrue = (relation == Relation::Equal) == (wanted == 1);
        if (asksIfTrue) return value;

        // The opposite is asked. (x < y) == 0  ->  (x < y) ^ 1, which becomes the opposite comparison. Any other bool
        // gets a test against 0:  b != 1  ->  b == 0.
        if (has(node.op, Compares)) return make(Op::Xor, value, 1);
        if (wanted == 1) return compare(negated(relation), value, int64_t{0});
    }

    // The rest look through an operation, which pays only if that then dies.
    if (!hasOneUse(value)) return kNone;

    // x + c == d  ->  x == d - c. Not for a counter's step: the counter's phi needs the sum too, so testing the old
    // value would keep both alive. hasOneUse() may miss that use, since a phi that this run has narrowed gets its new
    // operands only at the run's end.
    if (const std::optional<int64_t> step = constantIn(value, Op::Add); step && function[node.left].op != Op::Phi)
        return compare(relation, node.left, wanted - *step);

    // x ^ c == d  ->  x == d ^ c
    if (const std::optional<int64_t> flipped = constantIn(value, Op::Xor))
        return compare(relation, node.left, wanted ^ *flipped);

    // x - y == 0 and x ^ y == 0  ->  x == y
    if (wanted == 0 && (node.op == Op::Sub || node.op == Op::Xor)) return compare(relation, node.left, node.right);

    const std::optional<int64_t> mask = constantIn(value, Op::And);
    return mask ? simplifyBitTest(relation, value, *mask, wanted) : kNone;
}

// `masked` is x & mask. It is compared with `wanted`.
ValueId Simplifier::simplifyBitTest(Relation relation, ValueId masked, int64_t mask, int64_t wanted) {
    // x & 4 == 4  ->  x & 4 != 0, for a single bit. A mask of 0 would pass this test and get the wrong answer, but
    // never comes here: x & 0 was folded to 0 when it was visited or made, before its comparison.
    const bool isSingleBit = (mask & (mask - 1)) == 0;
    if (wanted == mask && isSingleBit) return compare(negated(relation), masked, int64_t{0});

    // The rest are for tests against 0.
    if (wanted != 0) return kNone;

    // x & $80 != 0  ->  x < 0, signed, which needs no mask and leaves x intact.
    const ValueId tested = nodeOf(masked).left;
    const uint32_t bits = bitsOf(typeOf(masked));
    if (mask == int64_t{1} << (bits - 1))
        return compare(relation == Relation::Equal ? Relation::GreaterOrEqual : Relation::Less, tested, int64_t{0});

    // (x >> 3) & 1 != 0  ->  x & 8 != 0: the mask is shifted now, in place of x at run time. Bits of the mask that fall
    // off the top could only have met the zeros that the shift brings in.
    const std::optional<int64_t> count = constantIn(tested, Op::LShr);
    if (count && *count < bits && hasOneUse(tested))
        return compare(relation, make(Op::And, nodeOf(tested).left, mask << *count), int64_t{0});
    return kNone;
}

ValueId Simplifier::simplifyOrdering(const Condition& condition) {
    const auto [relation, value, other] = condition;

    // Signed  ->  unsigned, if neither is negative. The 6502's `cmp` gives only the unsigned order.
    if (isSigned(relation) && rangeOf(value).isNonNegative() && rangeOf(other).isNonNegative())
        return compare(asUnsigned(relation), value, other);

    const std::optional<int64_t> limit = constantOf(other);
    if (!limit) return kNone;

    // x <= c  ->  x < c + 1, and x > c  ->  x >= c + 1: the two that the 6502's carry flag tells by itself. c is not
    // the largest value in the relation's order, since outcomeOf() has decided that comparison, so c + 1 is the next
    // value in that order. `limit` is zero-extended, and compare() cuts the sum to the type: for a signed byte, x <= -1
    // has $ff + 1, and becomes x < 0.
    switch (relation) {
        case Relation::BelowOrEqual: return compare(Relation::Below, value, *limit + 1);
        case Relation::Above: return compare(Relation::AboveOrEqual, value, *limit + 1);
        case Relation::LessOrEqual: return compare(Relation::Less, value, *limit + 1);
        case Relation::Greater: return compare(Relation::GreaterOrEqual, value, *limit + 1);
        default: break;
    }

    // Only < and >= are left. Unsigned:  x < 1  ->  x == 0, and x >= 1  ->  x != 0
    if (!isSigned(relation) && *limit == 1)
        return compare(relation == Relation::Below ? Relation::Equal : Relation::NotEqual, value, int64_t{0});
    return kNone;
}

// x < y  ->  trunc(x) < trunc(y), in the narrowest type that gives the same answer.
ValueId Simplifier::narrowComparison(const Condition& condition) {
    const auto [relation, first, second] = condition;
    if (typeOf(first) == Type::I8) return kNone;

    const Range values = either(rangeOf(first), rangeOf(second));
    for (const Type type : {Type::I8, Type::I16}) {
        if (!isNarrower(type, typeOf(first))) break;

        // A type is worth narrowing to if the CPU is quicker in it. Even where it is not, narrowing pays if both
        // truncations fold away, since that gets rid of the operands' extensions.
        if (!isWorthNarrowingTo(type) && !(truncatesFreely(first, type) && truncatesFreely(second, type))) continue;

        // Equality needs less than that the values fit. Any 256 consecutive numbers, such as a counter's 1 to 256,
        // differ in their low bytes.
        const auto widestSpan = static_cast<int64_t>(maskOf(type));
        const bool lowBitsDiffer =
            values.max - values.min <= widestSpan || values.signedMax - values.signedMin <= widestSpan;
        const bool fits = values.fitsUnsigned(type) || values.fitsSigned(type);
        if (!fits && (isOrder(relation) || !lowBitsDiffer)) continue;

        // 128 to 255 would be negative as bytes, so values that fit unsigned are compared unsigned; they are not
        // negative in the wide type, where both orders agree. Values that fit signed keep both their signed and their
        // unsigned order.
        const ValueId left = resize(first, type);
        const ValueId right = resize(second, type);
        return compare(values.fitsUnsigned(type) ? asUnsigned(relation) : relation, left, right);
    }
    return kNone;
}

}  // namespace poly8::opt
