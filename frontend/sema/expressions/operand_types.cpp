// These rules follow what Prog8's compiler does, since a program's results depend on where its calculations wrap. In
// the examples, `ub`, `b` and `uw` are variables of the types ubyte, byte and uword.
//
// Terms. A *literal* is a constant whose type the program did not choose, so it can take that of its neighbour.
// `Literal` is Plain for `2`, Wide for `$0002` (at least a word), Untyped for a `const` without a type (always the
// smallest type for its value), and No for all else.
#include "frontend/sema/expressions/operand_types.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// The table in the header. An unsigned type cannot take the negative values of a narrower one. At equal width the
// signed type wins although it cannot take all values either: a ubyte of 200 beside a byte is read as -56.
const Type* commonOfTypes(const Type* one, const Type* other) {
    if (one->scalarSize == other->scalarSize) return one->isSigned ? one : other;

    const Type* wider = one->scalarSize > other->scalarSize ? one : other;
    const Type* narrower = wider == one ? other : one;
    return narrower->isSigned && !wider->isSigned ? nullptr : wider;
}

// For a constant that fits in the other operand's type, and so can take it: `b + 1` is a byte. But a constant that the
// program has made wider widens the operation, as in `ub * $0002`, or `ub * TWO` with `const uword TWO = 2`. A literal
// can ask only for a word in this way, never for a long.
const Type* commonWithFittingConstant(const Types& types, const Type* type, const Expression& constant) {
    const Type* own = constant.type;
    // A constant with a declared type keeps its width, and so does any literal with a word type, also the `300 / 2`
    // that is a word only because 300 is. A literal that is a long does not: it fits the other type, and takes that.
    const bool keepsItsWidth = constant.literal == Literal::No || own->scalarSize == 2;
    if (own->scalarSize <= type->scalarSize || !keepsItsWidth) return type;
    // The wider type must still hold the negative values of a signed operand.
    return type->isSigned ? types.signedInteger(own->scalarSize) : own;
}

// A folded result is no narrower than its wider operand, so that `CELLS / 8` widens a calculation as CELLS does. It is
// wider where the value needs that: `255 * 255` is the uword 65025.
const Type* typeOfFolded(const Types& types, int64_t value, Literal literal, const Type* one, const Type* other) {
    const Type* smallest = smallestType(types, value, value);
    if (literal == Literal::Untyped) return smallest;

    const bool otherIsWider = other->scalarSize > one->scalarSize;
    const bool otherWinsTie = other->scalarSize == one->scalarSize && other->isSigned;
    const Type* widest = otherIsWider || otherWinsTie ? other : one;

    // Among literals of one width the sign is no choice of the program's: `-1 + 2` is a ubyte, as 1 is. The sign is
    // kept where an operand has a type of its own: with `const byte B = -1`, `B + 2` is a byte. It is also kept where
    // an operand is wider than the value needs, so that the result has that operand's very type: `-300 + 301` is a
    // word.
    const bool keepsSign = literal == Literal::No || widest->scalarSize > smallest->scalarSize;
    if (keepsSign && fits(value, *widest)) return widest;
    return smallestType(types, value, value, widest->scalarSize);
}

bool eitherIs(TypeKind kind, const Expression& one, const Expression& other) {
    return one.type->is(kind) || other.type->is(kind);
}

// What a constant is worth if `$ffffffff` and its kin are read as ulongs.
int64_t unsignedValue(const Types& types, const Expression& constant) {
    return constant.isAlsoUlong ? wrap(constant.integer, *types.ulong()) : constant.integer;
}

}  // namespace

const Type* commonType(const Types& types, const Expression* left, const Expression* right) {
    if (left->type->is(TypeKind::Float) || right->type->is(TypeKind::Float)) return types.real();

    // The rules are symmetric, so a constant is put on the right.
    if (left->isConstant() && !right->isConstant()) std::swap(left, right);
    if (right->isConstant()) {
        if (constantFits(*right, *left->type)) return commonWithFittingConstant(types, left->type, *right);

        // In `b + 200` the signed type would win, and silently turn 200 into -56. The mirror case is let through: in
        // `ub == -1` the signed type wins, so a ub of 255 is equal.
        if (left->type->isSigned && !right->type->isSigned) return nullptr;
    }
    return commonOfTypes(left->type, right->type);
}

const Type* commonType(const Types& types, Expressions operands) {
    // The constants go last, so that they adapt to the type that the others have in common.
    std::ranges::stable_partition(operands, [](const Expression* operand) { return !operand->isConstant(); });

    const Type* type = operands[0]->type;
    for (size_t i = 1; i < operands.size() && type != nullptr; i++) {
        const Expression soFar{.kind = ExpressionKind::Result, .type = type};  // stands for any run-time value
        type = commonType(types, &soFar, operands[i]);
    }
    return type;
}

const Type* typeForConstants(const Types& types, const Expression& one, const Expression& other, uint32_t size) {
    const auto holdsBoth = [&](const Type* type) { return constantFits(one, *type) && constantFits(other, *type); };
    if (eitherIs(TypeKind::Ulong, one, other) && holdsBoth(types.ulong())) return types.ulong();

    const Type* type =
        smallestType(types, std::min(one.integer, other.integer), std::max(one.integer, other.integer), size);
    return holdsBoth(type) ? type : nullptr;
}

const Type* unsignedForm(const Types& types, const Type* integer) {
    return integer->isSigned ? types.unsignedInteger(integer->scalarSize) : integer;
}

// A mask with no type of its own, such as `~4`, has all its higher bits set, however many there are.
bool constantFits(const Expression& constant, const Type& type) {
    const bool isBits = constant.literal != Literal::No && (constant.isAlsoUlong || constant.hasEitherSign);
    return fits(constant.integer, type) || (isBits && type.is(TypeKind::Ulong));
}

const Expression* besideUlong(Checker& checker, const Expression* operand, const Type& other) {
    const bool isLiteral = operand->is(ExpressionKind::Integer) && operand->literal != Literal::No;
    if (!other.is(TypeKind::Ulong) || !isLiteral || !constantFits(*operand, other)) return operand;
    if (operand->integer >= 0 && !operand->type->is(TypeKind::Long)) return operand;

    Expression* made = checker.nodes().integer(operand->integer, &other, operand->span);
    made->literal = operand->literal;
    return made;
}

bool narrowsAsMask(const Expression& value, uint32_t size) {
    const bool isMask = value.is(ExpressionKind::Integer) && value.literal == Literal::Untyped && value.hasEitherSign;
    return isMask && size < value.type->scalarSize && value.integer >> (8 * size) == -1;
}

// An operand with a type of its own gives the result one too. A literal that is a long only because its value is large
// passes no width on: `100000 / 1000` is a ubyte.
Literal combinedLiteral(const Expression& one, const Expression& other) {
    const auto eitherHas = [&](Literal literal) { return one.literal == literal || other.literal == literal; };
    const bool eitherIsLong = eitherIs(TypeKind::Long, one, other) || eitherIs(TypeKind::Ulong, one, other);

    if (eitherHas(Literal::No)) return Literal::No;
    if (eitherHas(Literal::Untyped) || eitherIsLong) return Literal::Untyped;
    return eitherHas(Literal::Wide) ? Literal::Wide : Literal::Plain;
}

Expression* foldedInteger(Checker& checker, int64_t exact, const Expression& one, const Expression& other, Span span) {
    // No type is wider than 32 bits, so a constant wraps there, with no error. It wraps as a ulong only if it was
    // calculated from one, and like a difference of uwords it may still come out negative.
    const Types& types = checker.types;
    const bool staysUnsigned = eitherIs(TypeKind::Ulong, one, other) && !fits(exact, *types.longInteger());
    const int64_t value = wrap(exact, staysUnsigned ? *types.ulong() : *types.longInteger());
    const Literal literal = combinedLiteral(one, other);

    Expression* folded =
        checker.nodes().integer(value, typeOfFolded(types, value, literal, one.type, other.type), span);
    folded->literal = literal;
    return folded;
}

Expression* foldedOperation(Checker& checker, Operator op, const Expression& left, const Expression& right, Span span) {
    const Types& types = checker.types;
    const int64_t exact = calculate(op, left.integer, right.integer);
    Expression* folded = foldedInteger(checker, exact, left, right, span);

    // Longs wrap as in Prog8. But literals that are too large for one are numbers, and only a cast asks for their bits.
    const bool areLargeLiterals = folded->literal != Literal::No && eitherIs(TypeKind::Ulong, left, right);
    const bool productOverflows = op == Operator::Multiply && exact < 0 && left.integer > 0 && right.integer > 0;
    if (areLargeLiterals && (folded->integer != exact || productOverflows)) {
        checker.report().error(
            span,
            "the value of " + checker.report().excerpt(span) +
                " fits neither a long nor a ulong; cast an operand with 'as ulong' to let it wrap, or write a float");
        return checker.nodes().poison(span);
    }

    // `1 << 31` and `$ffffffff - 1` are negative only because a long wraps, and have the bits that ulongs would give.
    // `$80000000 >> 4` has not.
    const int64_t asUlongs = calculate(op, unsignedValue(types, left), unsignedValue(types, right));
    const bool hasSameBits = asUlongs >= 0 && wrap(asUlongs, *types.longInteger()) == folded->integer;
    folded->isAlsoUlong = folded->literal != Literal::No && folded->integer < 0 && hasSameBits;
    return folded;
}

}  // namespace poly8::sema
