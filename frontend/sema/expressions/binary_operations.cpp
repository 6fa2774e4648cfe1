// The kinds of operand are tried from the most particular to the most general, and the first that either operand has
// decides. Strings and pointers hand on to the later kinds whatever is only arithmetic on their addresses.
//
// Each `on` function returns the operation's node, a constant if it folds, or after an error a *poisoned* node, which
// has the error type and causes no further message.
//
// In the examples, `ub`, `b`, `uw` and `w` are variables of the types ubyte, byte, uword and word. operand_types.hpp
// has the table of the types in which numbers are calculated.
//
// Prog8 is the language that poly8 compiles, and has a compiler of its own. Programs that were written for that one
// must give the same results, so its choices of type are followed even where they are irregular.
//
// Terms:
// - A *literal* is a constant whose type the program did not choose, so it can take that of its neighbour. `Literal` is
//   Plain for `2`, Wide for `$0002` (at least a word), Untyped for a `const` without a type (always the smallest type
//   for its value), and No for all else.
// - The type `pointer` (TypeKind::Address) is an untyped address, and `^^T` (TypeKind::Pointer) a typed one.
// - `convert` is the implicit conversion, which may refuse; `converts` asks whether it would succeed; `coerce` converts
//   with no check.
//
// `hasEitherSign` marks a result that has one type, but may be assigned without a cast to both the signed and the
// unsigned type of its width. It changes no code: the value still compares, divides and widens as its type says.
#include "frontend/sema/expressions/binary_operations.hpp"

#include <algorithm>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/constant_data.hpp"
#include "frontend/sema/constants/text.hpp"
#include "frontend/sema/declarations/enums.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "frontend/sema/expressions/operand_types.hpp"
#include "frontend/sema/warnings/arithmetic.hpp"

namespace poly8::sema {
namespace {

// Without the terminator.
std::string_view charactersOf(const Expression& literal) {
    return std::string_view(literal.symbol->as<Variable>().bytes).substr(0, literal.type->length);
}

// The text stops growing once it is too long for a string, which the caller then reports. So a huge count is quick.
std::string repeated(std::string_view characters, int64_t count) {
    std::string text;
    if (characters.empty()) return text;
    for (int64_t i = 0; i < count && text.size() <= kLongestString; i++) text += characters;
    return text;
}

// The width in bytes that an operand asks of a bitwise operation. As in arithmetic, a literal does not make the
// operation a long one if it fits in the other operand. It then asks for one byte, the least there is, which leaves the
// choice to the other.
uint32_t bitwiseWidth(const Expression& operand, const Expression& other) {
    const bool isLongLiteral =
        operand.isConstant() && operand.literal != Literal::No && operand.type->is(TypeKind::Long);
    return isLongLiteral && fits(operand.integer, *other.type) ? 1 : operand.type->scalarSize;
}

// One operation. The rules rewrite `op`, `left` and `right` as they go.
class BinaryOperation {
public:
    BinaryOperation(Checker& owner, Operator which, const Expression* first, const Expression* second, Span where)
        : checker(owner),
          types(owner.types),
          nodes(owner.nodes()),
          op(which),
          left(first),
          right(second),
          span(where) {}

    const Expression* check() {
        if (left->isError() || right->isError()) return nodes.poison(span);
        if (isComparison(op) && !requireSameEnum(checker, *left, *right, span)) return nodes.poison(span);
        if (takesCases(*left->type) || takesCases(*right->type)) return applyCase(checker, op, left, right, span);

        left = plainInteger(checker, left);
        right = plainInteger(checker, right);
        if (eitherIs(TypeKind::Bool) || isLogical(op)) return onBools();
        if (left->type->isString || right->type->isString)
            if (const Expression* result = onStrings()) return result;

        // From here on an array stands for its address.
        if (isAdditive(op) && (left->type->isSplit() || right->type->isSplit())) return refuseSplitArray();
        left = decay(checker, left);
        right = decay(checker, right);
        if (left->isError() || right->isError()) return nodes.poison(span);
        if (!left->type->isScalar() || !right->type->isScalar()) return refuse();

        if (eitherIs(TypeKind::Float)) return onFloats();
        if (left->type->isAnyPointer() || right->type->isAnyPointer()) return onPointers();
        return onIntegers();
    }

private:
    bool eitherIs(TypeKind kind) const { return left->type->is(kind) || right->type->is(kind); }

    // ---- Errors

    const Expression* refuse(const std::string& advice = "") {
        return refuseOperands(checker, op, *left, *right, span, advice);
    }

    // A split array has all its low bytes first, and then all its high bytes. `words + 2` would land among the low
    // ones, although it reaches an element on a machine that does not split word arrays.
    const Expression* refuseSplitArray() {
        const Span array = (left->type->isSplit() ? left : right)->span;
        return checker.fail(array,
                            checker.report().excerpt(array) +
                                " is split into its low and its high bytes on this machine, so an offset reaches "
                                "no element; index it, declare it @nosplit, or write '&<' for the low bytes");
    }

    const Expression* refuseDivisionByZero() { return checker.fail(span, "division by zero"); }

    // ---- Making the node

    // Converts both operands to `type`, which is also the result's unless this is a comparison.
    Expression* calculateIn(const Type* type) {
        // In `uw + ub * 40` the product has wrapped before the sum widens it. It has in `uw == ub * 40` and
        // `uw & (ub * 40)` too, but the warning is only a heuristic, and is kept to the operators that carry on the
        // calculation.
        if (!isComparison(op) && !isBitwise(op)) {
            warnIfWidenedLate(checker, left, type);
            warnIfWidenedLate(checker, right, type);
        }

        const Expression* first = coerce(checker, left, type);
        const Expression* second = coerce(checker, right, type);
        return makeNode(isComparison(op) ? types.boolean() : type, first, second);
    }

    Expression* makeNode(const Type* resultType, const Expression* first, const Expression* second) {
        Expression* made = nodes.binary(op, resultType, first, second);
        made->span = span;
        return made;
    }

    // ---- Bools

    // A bool is no number, and the logical operators take nothing else. `&`, `|` and `^` work on bools too, and do not
    // short-circuit.
    const Expression* onBools() {
        if (!left->type->is(TypeKind::Bool) || !right->type->is(TypeKind::Bool))
            return refuse(isLogical(op) ? "; it needs two bools" : "; cast the bool with 'as ubyte'");
        if (!isLogical(op) && !isEquality(op) && !isBitwise(op)) return refuse("; cast them with 'as ubyte'");

        // false and x  ->  false, and true and x  ->  x; likewise for `or`. So `P8_HAS_FLOATS and x` can be a constant
        // condition. The conversion does nothing but keep the result from being assignable, as the bare x would be.
        const bool shortCircuits = op == Operator::And || op == Operator::Or;
        if (shortCircuits && left->isConstant() && !right->isConstant()) {
            const bool leftDecides = (left->integer != 0) == (op == Operator::Or);
            return leftDecides ? left : nodes.conversion(right, right->type, span);
        }
        return calculateIn(types.boolean());
    }

    // ---- Strings: `str` variables and literals, but not pointers to text

    // Null if the string only stands for its address, as in `name + 2`.
    const Expression* onStrings() {
        // "ab" + "cd" and "ab" * 3 make new literals, also of a `const str`.
        if (op == Operator::Add && isConstantText(*left) && isConstantText(*right))
            return stringLiteral(checker, std::string(charactersOf(*left)).append(charactersOf(*right)), span);
        const bool rightIsCount = right->is(ExpressionKind::Integer) && right->integer >= 0;
        if (op == Operator::Multiply && isConstantText(*left) && rightIsCount)
            return stringLiteral(checker, repeated(charactersOf(*left), right->integer), span);

        if (op == Operator::Add && left->type->isString && right->type->isString)
            return refuse("; strings.append joins texts at run time");
        if (isAdditive(op)) return nullptr;
        return isComparison(op) ? compareStrings() : refuse();
    }

    // With a string on either side, a comparison is one of text:  name < "kim"  ->  compare_text(name, "kim") < 0
    const Expression* compareStrings() {
        // `name == 0` tests the address, and is left to the rules for pointers. Any float constant is let go here too,
        // since only its `real` is set and its `integer` is 0. `onFloats` then refuses it.
        const Expression* other = left->type->isString ? right : left;
        if (other->isConstant() && other->integer == 0) return nullptr;

        // A ubyte converts to an address, but `name == 'a'` is a mistake.
        if (other->type->scalarSize == 1 || !converts(checker, other, types.address())) return refuse();

        Expressions texts = {toAddress(checker, left), toAddress(checker, right)};
        const Expression* order = nodes.builtin(Builtin::CompareText, types.byte(), span, std::move(texts));
        return makeNode(types.boolean(), order, nodes.integer(0, types.byte(), span));
    }

    // ---- Floats. An integer beside a float becomes one.

    const Expression* onFloats() {
        if (!left->type->isNumber() || !right->type->isNumber()) return refuse();
        if (op == Operator::Remainder || isShift(op) || isBitwise(op))
            return refuse("; it needs integers, not a float");

        const Expression* first = coerce(checker, left, types.real());
        const Expression* second = coerce(checker, right, types.real());
        if (op == Operator::Divide && second->isConstant() && second->real == 0) return refuseDivisionByZero();
        if (!first->isConstant() || !second->isConstant()) return calculateIn(types.real());

        const double value = calculate(op, first->real, second->real);
        if (isComparison(op)) return nodes.boolean(value != 0, span);
        return nodes.real(value, span, combinedLiteral(*left, *right));
    }

    // ---- Pointers

    // Pointers are compared, and moved by an offset. Anything else, such as `p & 255` or `p - q`, works on the address
    // as an unsigned integer.
    const Expression* onPointers() {
        const bool leftIsPointer = left->type->isAnyPointer();
        const bool areBothPointers = leftIsPointer && right->type->isAnyPointer();
        const Expression* pointer = leftIsPointer ? left : right;
        const Expression* other = leftIsPointer ? right : left;

        const bool otherIsAddress = areBothPointers || converts(checker, other, types.address());
        if (isComparison(op) && otherIsAddress) return calculateIn(types.address());

        // `p + n`, `n + p` and `p - n`, but not `n - p`. An untyped 16-bit address plus a long is a long, whose upper
        // half may matter, and is left to the integers below. A typed pointer has no such way out, since its offset
        // must be scaled. A long constant that fits an address (`otherIsAddress`) is an ordinary offset.
        const bool hasOffset = isAdditive(op) && !areBothPointers && (leftIsPointer || op == Operator::Add);
        const bool outgrowsAddress = other->type->scalarSize > pointer->type->scalarSize && !otherIsAddress;
        if (hasOffset && (pointer->type->is(TypeKind::Pointer) || !outgrowsAddress))
            return offsetPointer(pointer->type, leftIsPointer ? right : left);

        // A reader could take `p - q` or `n - p` to count either elements or bytes, so it is allowed only where the two
        // are the same. `p + q` falls under the same rule: between pointers to bytes, or untyped ones, it adds the
        // addresses, as it would if they were held in integers.
        if (isAdditive(op) && right->type->isAnyPointer() && (hasWideElements(*left) || hasWideElements(*right)))
            return refuse("; cast them to 'pointer' to work in bytes");

        // Both are pointers or integers by now, so toInteger cannot fail, and needs no wording for a message.
        left = toInteger(checker, left, "");
        right = toInteger(checker, right, "");
        return onIntegers();
    }

    bool hasWideElements(const Expression& pointer) {
        return pointer.type->is(TypeKind::Pointer) && sizeOfType(checker, pointer.type->element) != 1;
    }

    // A typed pointer counts in elements: with `^^long p`,  p + n  ->  p + (n as pointer) * 4
    // `offset` is `left` or `right` itself, and is scaled in place, which keeps the order of evaluation.
    const Expression* offsetPointer(const Type* type, const Expression*& offset) {
        const bool mayBeNegative = offset->type->isSigned && !offset->isConstant();
        const uint32_t stride = type->is(TypeKind::Pointer) ? sizeOfType(checker, type->element) : 1;

        warnIfWidenedLate(checker, offset, types.addressInteger());
        offset = coerce(checker, offset, types.address());
        if (stride != 1)
            offset = nodes.binary(Operator::Multiply, offset->type, offset,
                                  nodes.integer(stride, offset->type, offset->span));

        // In Prog8 `&table` is a uword, so `&table + w` is a word, and programs assign it to one. A constant offset,
        // even a negative one, leaves such a sum unsigned (see `avoidNegativeAddend`), so only a signed run-time offset
        // counts.
        Expression* sum = makeNode(type, left, right);
        sum->hasEitherSign = mayBeNegative && type->is(TypeKind::Address);
        return sum;
    }

    // ---- Integers

    const Expression* onIntegers() {
        if (isDivision(op) && right->isConstant() && right->integer == 0) return refuseDivisionByZero();
        if (isShift(op)) return shift();

        left = besideUlong(checker, left, *right->type);
        right = besideUlong(checker, right, *left->type);
        if (isBitwise(op) || isEquality(op)) {
            left = narrowedMask(left, *right);
            right = narrowedMask(right, *left);
        }
        if (left->isConstant() && right->isConstant()) return fold();
        if (isBitwise(op)) return bitwise();
        return arithmeticOrComparison();
    }

    // With `const TOP = 128`,  ub & ~TOP  ->  ub & $7f,  but  uw & ~TOP  ->  uw & $ff7f
    // The mask's sign alone must not widen the operation. Beside another literal no width is known yet, so it keeps its
    // higher bits. Any operand but such a mask is returned as it is.
    const Expression* narrowedMask(const Expression* operand, const Expression& other) {
        const bool otherIsLiteral = other.isConstant() && other.literal != Literal::No;
        const uint32_t size = std::max<uint32_t>(other.type->scalarSize, operand->type->scalarSize / 2);
        if (otherIsLiteral || !narrowsAsMask(*operand, size)) return operand;

        Expression* narrowed = nodes.copy(operand);
        narrowed->type = types.unsignedInteger(size);
        narrowed->integer = wrap(operand->integer, *narrowed->type);
        return narrowed;
    }

    // A shift at run time has the type of its left operand, and the count has no say in it: `ub << 8` is 0. A constant
    // count must lie from 0 to 255. One that is known only at run time may be a byte of either sign, and is read as
    // unsigned.
    const Expression* shift() {
        const bool countIsByte =
            right->isConstant() ? fits(right->integer, *types.ubyte()) : right->type->scalarSize == 1;
        if (!countIsByte) return checker.fail(right->span, "the count of a shift must fit in a ubyte");
        const Expression* count = coerce(checker, right, types.ubyte());

        // A left shift gives the same bits for either sign, and a right shift does not.
        if (!left->isConstant() || !right->isConstant()) {
            Expression* made = makeNode(left->type, left, count);
            made->hasEitherSign = left->hasEitherSign && op == Operator::ShiftLeft;
            return made;
        }

        // Two constants are folded as for any other operator, so `1 << 16` is exact. The count's type takes no part,
        // hence the ubyte. Its spelling does, as in every folded expression: one operand written wide, as in
        // `1 << $0002`, is how Prog8 asks for a word. `coerce` has dropped that mark, so it is put back.
        Expression narrowCount = *count;
        narrowCount.literal = right->literal;
        return foldedOperation(checker, op, *left, narrowCount, span);
    }

    const Expression* fold() {
        const int64_t value = calculate(op, left->integer, right->integer);
        if (isComparison(op)) return nodes.boolean(value != 0, span);

        // A mask is a pattern of bits, even if it comes out negative, and so may go to an unsigned variable.
        Expression* folded = foldedOperation(checker, op, *left, *right, span);
        folded->hasEitherSign = isBitwise(op) && (value < 0 || left->hasEitherSign || right->hasEitherSign);
        return folded;
    }

    // `&`, `|` and `^` give the unsigned type of the wider operand, so `b & uw` is valid where `b + uw` is not. If an
    // operand is signed, the result may be assigned back to it: `w = w & 15`.
    const Expression* bitwise() {
        const auto mayBeSigned = [](const Expression* operand) {
            return operand->type->isSigned || operand->hasEitherSign;
        };

        const uint32_t size = std::max(bitwiseWidth(*left, *right), bitwiseWidth(*right, *left));
        Expression* made = calculateIn(eitherIs(TypeKind::Ulong) ? types.ulong() : types.unsignedInteger(size));
        made->hasEitherSign = mayBeSigned(left) || mayBeSigned(right);
        return made;
    }

    const Expression* arithmeticOrComparison() {
        avoidNegativeAddend();
        const Type* type = commonType(types, left, right);
        if (type == nullptr) return refuse("; no type holds both, so cast one of them");

        // Prog8 gives the square of a signed variable the unsigned type. poly8 also lets it go back to the signed one,
        // as in `w = w * w`.
        if (type->isSigned && isSquare()) {
            Expression* square = calculateIn(types.unsignedInteger(type->scalarSize));
            square->hasEitherSign = true;
            return square;
        }

        // `+`, `-` and `*` give the same bits for either sign. So where no operand insists on one, as in
        // `(w & 15) - 8`, the result does not either. A constant never insists, not even a `const uword`: its declared
        // type may widen an operation, but if its value fits it takes the other operand's sign. A narrower run-time
        // operand does insist, since it is extended by the sign of its type.
        const auto leavesSignOpen = [&](const Expression* operand) {
            return operand->isConstant() || (operand->hasEitherSign && operand->type->scalarSize == type->scalarSize);
        };
        const bool ignoresSign = isAdditive(op) || op == Operator::Multiply;

        Expression* made = calculateIn(type);
        made->hasEitherSign = ignoresSign && leavesSignOpen(left) && leavesSignOpen(right);
        return made;
    }

    bool isSquare() const {
        return op == Operator::Multiply && left->is(ExpressionKind::Variable) && right->is(ExpressionKind::Variable) &&
               left->symbol == right->symbol;
    }

    // x + -c  ->  x - c,  -c + x  ->  x - c,  x - -c  ->  x + c
    // The negative constant would make the sum of an unsigned x signed. After this it stays unsigned, as in Prog8. No
    // message can quote the rewritten operation: the constant then has x's signedness, or is a long, and so always has
    // a type in common with x.
    void avoidNegativeAddend() {
        const auto isNegative = [](const Expression* operand) { return operand->isConstant() && operand->integer < 0; };

        // The first line only moves a negative constant to the right. At most one operand is a constant here.
        if (op == Operator::Add && isNegative(left)) std::swap(left, right);
        if (!isAdditive(op) || !isNegative(right) || left->type->isSigned) return;

        // The lowest long is its own negative, and must not become a ulong.
        const int64_t amount = -right->integer;
        const Type* type = smallestType(types, amount, amount, right->type->scalarSize);
        right = nodes.integer(amount, type->is(TypeKind::Ulong) ? right->type : type, right->span);
        op = op == Operator::Add ? Operator::Subtract : Operator::Add;
    }

    Checker& checker;
    Types& types;
    NodeFactory& nodes;
    Operator op;
    const Expression* left;
    const Expression* right;
    Span span;
};

}  // namespace

const Expression* refuseOperands(Checker& checker, Operator op, const Expression& left, const Expression& right,
                                 Span span, const std::string& advice) {
    // A literal is shown by its value, since its type was not the program's choice.
    const auto shown = [](const Expression& operand) {
        const bool hasValue = operand.is(ExpressionKind::Integer) && operand.literal != Literal::No;
        return hasValue && operand.type->isInteger() ? std::to_string(operand.integer) : name(*operand.type);
    };
    return checker.fail(span,
                        inQuotes(spelling(op)) + " cannot be used on " + shown(left) + " and " + shown(right) + advice);
}

const Expression* applyBinary(Checker& checker, Operator op, const Expression* left, const Expression* right,
                              Span span) {
    return BinaryOperation(checker, op, left, right, span).check();
}

}  // namespace poly8::sema
