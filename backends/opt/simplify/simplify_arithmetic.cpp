// The simplifier's rules for sums, differences, products and quotients. Each function returns the value that replaces
// the operation, or kNone. In the rules, c and d are literals: constants, or addresses of symbols.
//
// The IR's arithmetic wraps, so the laws of a ring hold without any condition on overflow. Most rules move literals
// outwards, where they combine, and where the last one can become the offset of a load or store. An operand with other
// users stays after the rewrite, so a rule that would then add work asks for hasOneUse(). The simplifier has put a
// commutative operation's literal on the right, and of two literals either may be there.
//
// A Node is an operation's opcode, type and operands; one with a single operand has it in both `left` and `right`.
// make() gives the value of an operation, simplified in its turn, and takes a plain number as a constant. constantOf(v)
// is v's zero-extended value if v is a constant, and constantIn(v, op) is c if v is `x op c`. concat(low, high) joins
// two halves. A Range has unsigned bounds (`min`, `max`), signed bounds, and masks of the bits that are known to be
// `zeros` and `ones`. `policy` describes the CPU, and `context` says how far the schedule of passes has come.
#include <bit>

#include "backends/opt/simplify/simplifier.hpp"

namespace poly8::opt {
namespace {

// The n, if the value is 2 to the power of n.
std::optional<int> exponentOf(std::optional<int64_t> value) {
    if (!value || !std::has_single_bit(static_cast<uint64_t>(*value))) return std::nullopt;
    return std::countr_zero(static_cast<uint64_t>(*value));
}

// The product of two 32-bit constants may overflow an int64_t.
int64_t wrappingProduct(int64_t first, int64_t second) {
    return static_cast<int64_t>(static_cast<uint64_t>(first) * static_cast<uint64_t>(second));
}

}  // namespace

ValueId Simplifier::simplifyAdd(const Node& node) {
    // x + 0  ->  x, and 0 + &a  ->  &a
    if (constantOf(node.right) == 0) return node.left;
    if (constantOf(node.left) == 0) return node.right;
    if (isLiteral(node.right)) return simplifyAddOfLiteral(node);

    // x + x  ->  x << 1, which the rules for shifts and products can combine further.
    if (node.left == node.right) return make(Op::Shl, node.left, 1);

    // x + (0 - y)  ->  x - y, from either side
    const Node left = nodeOf(node.left);
    const Node right = nodeOf(node.right);
    if (right.op == Op::Sub && constantOf(right.left) == 0) return make(Op::Sub, node.left, right.right);
    if (left.op == Op::Sub && constantOf(left.left) == 0) return make(Op::Sub, node.right, left.right);

    // (x - y) + y  ->  x, from either side
    if (left.op == Op::Sub && left.right == node.right) return left.left;
    if (right.op == Op::Sub && right.right == node.left) return right.left;

    // (x + c) + (y + d)  ->  (x + y) + (c + d): two additions for three.
    const std::optional<int64_t> first = constantIn(node.left, Op::Add);
    const std::optional<int64_t> second = constantIn(node.right, Op::Add);
    if (first && second && hasOneUse(node.left) && hasOneUse(node.right))
        return make(Op::Add, make(Op::Add, left.left, right.left), *first + *second);

    // concat(0, high) + zext(low)  ->  concat(low, high)
    return joinHalves(node);
}

ValueId Simplifier::simplifyAddOfLiteral(const Node& node) {
    const Node left = nodeOf(node.left);
    const Node right = nodeOf(node.right);

    // &a + c and c + &a  ->  &(a + c), which the assembler works out.
    if (left.op == Op::Address && right.op == Op::Const)
        return function.address(node.type, function[node.left].symbol,
                                function[node.left].immediate + *constantOf(node.right));
    if (left.op == Op::Const && right.op == Op::Address) return make(Op::Add, node.right, node.left);

    // Two literals add up to one, unless both are addresses.
    const auto combinesWithRight = [&](ValueId term) {
        return isLiteral(term) && (right.op == Op::Const || function.isConstant(term));
    };

    // (x + c) + d  ->  x + (c + d). It is one addition for one even if x + c is shared.
    if (left.op == Op::Add && combinesWithRight(left.right) && !continuesChainOfSteps(node))
        return make(Op::Add, left.left, make(Op::Add, left.right, node.right));

    // (c - x) + d  ->  (c + d) - x
    if (left.op == Op::Sub && combinesWithRight(left.left) && hasOneUse(node.left))
        return make(Op::Sub, make(Op::Add, left.left, node.right), left.right);

    // zext(x + c) + &a  ->  zext(x) + &(a + c), so that a[i - 1] and a[i] share their index. The narrow sum wraps and
    // the wide one does not, so x's range must show that no wrap occurs. It does not ask for one use: the new extension
    // is the one that a[i] has too, or becomes an access's index, which is extended for free.
    if (left.op == Op::ZExt && right.op == Op::Address && constantIn(left.left, Op::Add)) {
        const Node sum = nodeOf(left.left);
        const Range before = rangeOf(sum.left);
        const int64_t step = signedValue(sum.type, *constantOf(sum.right));
        const bool neverWraps = before.min + step >= 0 && before.max + step <= static_cast<int64_t>(maskOf(sum.type));
        if (neverWraps) {
            const ValueId address = make(Op::Add, node.right, step);
            return make(Op::Add, make(Op::ZExt, node.type, sum.left), address);
        }
    }
    return kNone;
}

// For (x + c) + d: whether it is better left as a further step from x + c, which is needed anyway. Computing it from x
// would keep x alive beside x + c, where one register could have been stepped in place.
bool Simplifier::continuesChainOfSteps(const Node& node) const {
    if (hasOneUse(node.left)) return false;

    // Once the loop passes have chosen their addressing, such a chain is the pointer or the counter of an unrolled
    // loop. The VM (`interpreted`) is exempt: it has three-address code and no lack of registers.
    if (context.addressingIsChosen && !policy.interpreted) return true;

    // (i - 1) - 1, where i is a phi and i - 1 is shared, is taken for a count down that looks at the element before:
    //
    //     repeat { i--;  if i == 0 break;  use a[i - 1] }
    //
    // The branch shows that the stepped value is not 0, which is what lets the index's - 1 become the access's offset.
    // It shows nothing about the old value, so (old - 2) might wrap, and would have to be computed. The shape is all
    // that is tested, and not the branch. This is a heuristic for that one idiom, and all other steps and widths get
    // the general rule.
    constexpr int64_t kMinusOne = 0xff;
    const Node left = nodeOf(node.left);
    const bool stepsDownTwice =
        node.type == Type::I8 && constantOf(node.right) == kMinusOne && left.right == node.right;
    return stepsDownTwice && function[left.left].op == Op::Phi;
}

ValueId Simplifier::simplifySub(const Node& node) {
    // x - x  ->  0, and x - c  ->  x + -c, so that only the rules for sums need to know about constants.
    if (node.left == node.right) return constant(node.type, 0);
    if (const std::optional<int64_t> amount = constantOf(node.right)) return make(Op::Add, node.left, -*amount);

    // &(a + c) - &(a + d)  ->  c - d, wherever a is placed. Two constants never get here, since they have been folded.
    const auto shareSymbol = [&](ValueId first, ValueId second) {
        return isLiteral(first) && isLiteral(second) && function[first].symbol == function[second].symbol;
    };
    if (shareSymbol(node.left, node.right))
        return constant(node.type, function[node.left].immediate - function[node.right].immediate);

    const Node left = nodeOf(node.left);
    const Node right = nodeOf(node.right);
    if (left.op == Op::Add) {
        // (x + y) - x  ->  y, and (x + y) - y  ->  x
        if (left.left == node.right) return left.right;
        if (left.right == node.right) return left.left;

        // (x + &(a + c)) - &a  ->  x + c, which turns a pointer back into an index.
        if (shareSymbol(left.right, node.right)) return make(Op::Add, left.left, make(Op::Sub, left.right, node.right));

        // (x + y) - (x + z)  ->  y - z
        if (right.op == Op::Add && left.left == right.left) return make(Op::Sub, left.right, right.right);
    }

    // x - (x - y)  ->  y, and x - (0 - y)  ->  x + y
    if (right.op == Op::Sub && right.left == node.left) return right.right;
    if (right.op == Op::Sub && constantOf(right.left) == 0) return make(Op::Add, node.left, right.right);

    // x - (x + c)  ->  -c, and d - (x + c)  ->  (d - c) - x
    if (const std::optional<int64_t> added = constantIn(node.right, Op::Add)) {
        if (right.left == node.left) return constant(node.type, -*added);
        if (isLiteral(node.left)) return make(Op::Sub, make(Op::Add, node.left, -*added), right.left);
    }

    // c - x  ->  x ^ c, if c has every bit that x can have, so that no borrow arises: -1 - x is ~x, and 1 - b is
    // `not b`. It works on x in place, where a subtraction must load c first.
    const std::optional<int64_t> minuend = constantOf(node.left);
    if (minuend && (rangeOf(node.right).possibleOnes() & ~*minuend) == 0) return make(Op::Xor, node.right, *minuend);
    return kNone;
}

ValueId Simplifier::simplifyMul(const Node& node) {
    const std::optional<int64_t> factor = constantOf(node.right);
    if (!factor) return kNone;

    // x * 0  ->  0,  x * 8  ->  x << 3,  x * -1  ->  0 - x. Other factors are for the code generators to expand.
    if (*factor == 0) return node.right;
    if (const std::optional<int> exponent = exponentOf(factor)) return make(Op::Shl, node.left, *exponent);
    if (signedValue(node.type, *factor) == -1) return make(Op::Sub, constant(node.type, 0), node.left);

    // The rest pay only if the operand dies. Unlike with sums, one product for another is no fair trade: a constant
    // factor is expanded into shifts and additions, and c * d usually takes more of those than d does.
    if (!hasOneUse(node.left)) return kNone;
    const Node left = nodeOf(node.left);

    // (x * c) * d  ->  x * (c * d), and (x << c) * d  ->  x * (d << c). The IR allows a count of up to 255, which would
    // be too large for C++ to shift by.
    if (const std::optional<int64_t> inner = constantIn(node.left, Op::Mul))
        return make(Op::Mul, left.left, wrappingProduct(*factor, *inner));
    if (const std::optional<int64_t> count = constantIn(node.left, Op::Shl); count && *count < bitsOf(Type::I32))
        return make(Op::Mul, left.left, wrappingProduct(*factor, int64_t{1} << *count));

    // (x + c) * d  ->  x * d + c * d. Neighbouring elements then share x * d, and c * d may fold into an address.
    if (const std::optional<int64_t> added = constantIn(node.left, Op::Add))
        return make(Op::Add, make(Op::Mul, left.left, node.right), wrappingProduct(*factor, *added));
    return kNone;
}

ValueId Simplifier::simplifyDivision(const Node& node) {
    // x / 1  ->  x, and x % 1  ->  0
    const bool isRemainder = node.op == Op::URem || node.op == Op::SRem;
    if (constantOf(node.right) == 1) return isRemainder ? constant(node.type, 0) : node.left;

    // Signed  ->  unsigned, if neither operand is negative. It is quicker, and the rules below apply to it.
    const Range dividend = rangeOf(node.left);
    const Range divisor = rangeOf(node.right);
    if (node.op == Op::SDiv || node.op == Op::SRem) {
        if (!dividend.isNonNegative() || !divisor.isNonNegative()) return kNone;
        return make(isRemainder ? Op::URem : Op::UDiv, node.left, node.right);
    }

    // x / y  ->  0, and x % y  ->  x, if x is always below y. Then y is not 0 either.
    if (dividend.max < divisor.min) return isRemainder ? node.left : constant(node.type, 0);

    // x / 8  ->  x >> 3, and x % 8  ->  x & 7. Unsigned only: a shift rounds a negative number the wrong way.
    const std::optional<int> exponent = exponentOf(constantOf(node.right));
    if (!exponent) return kNone;
    if (isRemainder) return make(Op::And, node.left, (int64_t{1} << *exponent) - 1);
    return make(Op::LShr, node.left, *exponent);
}

}  // namespace poly8::opt
