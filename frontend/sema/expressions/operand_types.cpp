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
    return types.integer(own->scalarSize, type->isSigned || own->isSigned);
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

}  // namespace

const Type* commonType(const Types& types, const Expression* left, const Expression* right) {
    if (left->type->is(TypeKind::Float) || right->type->is(TypeKind::Float)) return types.real();

    // The rules are symmetric, so a constant is put on the right.
    if (left->isConstant() && !right->isConstant()) std::swap(left, right);
    if (right->isConstant()) {
        if (fits(right->integer, *left->type)) return commonWithFittingConstant(types, left->type, *right);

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

bool narrowsAsMask(const Expression& value, uint32_t size) {
    const bool isMask = value.is(ExpressionKind::Integer) && value.literal == Literal::Untyped && value.hasEitherSign;
    return isMask && size < value.type->scalarSize && value.integer >> (8 * size) == -1;
}

// An operand with a type of its own gives the result one too. A literal that is a long only because its value is large
// passes no width on: `100000 / 1000` is a ubyte.
Literal combinedLiteral(const Expression& one, const Expression& other) {
    const auto eitherIs = [&](Literal literal) { return one.literal == literal || other.literal == literal; };
    const bool eitherIsLong = one.type->is(TypeKind::Long) || other.type->is(TypeKind::Long);

    if (eitherIs(Literal::No)) return Literal::No;
    if (eitherIs(Literal::Untyped) || eitherIsLong) return Literal::Untyped;
    return eitherIs(Literal::Wide) ? Literal::Wide : Literal::Plain;
}

Expression* foldedInteger(Checker& checker, int64_t exact, const Expression& one, const Expression& other, Span span) {
    // No type is wider than a long, so a constant wraps there, with no error.
    const int64_t value = wrap(exact, *checker.types.longInteger());
    const Literal literal = combinedLiteral(one, other);

    const Type* type = typeOfFolded(checker.types, value, literal, one.type, other.type);
    Expression* folded = checker.nodes().integer(value, type, span);
    folded->literal = literal;
    return folded;
}

}  // namespace poly8::sema
