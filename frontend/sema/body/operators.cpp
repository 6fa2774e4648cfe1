// Prefix and binary operators. A calculation has the type of its operands, whatever receives it; between constants it
// is exact, and takes the type that its value needs.
#include <algorithm>
#include <cmath>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

bool isAdditive(Operator op) { return op == Operator::Add || op == Operator::Subtract; }
bool isBitwise(Operator op) { return op >= Operator::BitAnd && op <= Operator::BitOr; }
bool isShift(Operator op) { return op == Operator::ShiftLeft || op == Operator::ShiftRight; }
bool isLogical(Operator op) { return op >= Operator::And && op <= Operator::Xor; }
bool isEquality(Operator op) { return op == Operator::Equal || op == Operator::NotEqual; }

bool isStringLiteral(const Expression& value) {
    return value.is(ExpressionKind::Variable) && value.symbol->as<Variable>().role == Variable::Role::StringLiteral;
}

Literal combinedLiteral(const Expression& one, const Expression& other) {
    if (one.literal == Literal::No || other.literal == Literal::No) return Literal::No;
    if (one.type->is(TypeKind::Long) || other.type->is(TypeKind::Long)) return Literal::Untyped;
    return std::max(one.literal, other.literal);
}

// The result is no narrower than the wider operand, so that `CELLS / 8` is as wide as CELLS.
Expression* foldedInteger(Checker& checker, int64_t exact, const Expression& one, const Expression& other, Span span) {
    const int64_t value = wrap(exact, *checker.types.longInteger());
    const Literal literal = combinedLiteral(one, other);
    const Type* type = smallestType(checker.types, value, value);
    if (literal != Literal::Untyped) {
        const bool otherLeads = other.type->scalarSize > one.type->scalarSize ||
                                (other.type->scalarSize == one.type->scalarSize && other.type->isSigned);
        const Type* widest = (otherLeads ? other : one).type;
        const bool keepsSign = literal == Literal::No || widest->scalarSize > type->scalarSize;
        type =
            keepsSign && fits(value, *widest) ? widest : smallestType(checker.types, value, value, widest->scalarSize);
    }
    Expression* folded = checker.integer(value, type, span);
    folded->literal = literal;
    return folded;
}

const Expression* negation(Checker& checker, const Expression* operand, Span span) {
    if (operand->isConstant()) return checker.integer(operand->integer == 0 ? 1 : 0, checker.types.boolean(), span);
    Expression* made = checker.node(ExpressionKind::Unary, operand->type, span, {operand});
    made->op = Operator::Not;
    return made;
}

class BinaryOperation {
public:
    BinaryOperation(Checker& owner, Operator which, const Expression* first, const Expression* second, Span where)
        : checker(owner), types(owner.types), op(which), left(first), right(second), span(where) {}

    const Expression* check() {
        if (left->isError() || right->isError()) return checker.faulty(span);
        if (either(TypeKind::Distinct)) return onDistinctTypes();
        if (either(TypeKind::Bool) || isLogical(op)) return onBools();
        if (left->type->isString || right->type->isString)
            if (const Expression* text = onText()) return text;
        if (isAdditive(op) && (left->type->isSplit || right->type->isSplit)) return refuseSplitArray();
        left = checker.decay(left);
        right = checker.decay(right);
        if (!left->type->isScalar() || !right->type->isScalar()) return refuse();
        if (either(TypeKind::Float)) return onFloats();
        if (left->type->isAnyPointer() || right->type->isAnyPointer()) return onPointers();
        return onIntegers();
    }

private:
    bool either(TypeKind kind) const { return left->type->is(kind) || right->type->is(kind); }

    const Expression* refuse(const std::string& hint = "") {
        const auto shown = [](const Expression& operand) {
            const bool isNumber = operand.is(ExpressionKind::Integer) && operand.type->isInteger();
            return isNumber && operand.literal != Literal::No ? std::to_string(operand.integer) : name(*operand.type);
        };
        return checker.fail(
            span, inQuotes(spelling(op)) + " cannot be used on " + shown(*left) + " and " + shown(*right) + hint);
    }

    // The sum would reach an element where word arrays are not split, and among the low bytes here.
    const Expression* refuseSplitArray() {
        const Span array = (left->type->isSplit ? left : right)->span;
        return checker.fail(array,
                            checker.excerpt(array) +
                                " is split into its low and its high bytes on this machine, so an offset reaches "
                                "no element; index it, declare it @nosplit, or write '&<' for the low bytes");
    }

    // Both operands become `type`.
    Expression* apply(const Type* type) {
        if (!isComparison(op) && !isBitwise(op)) {
            checker.warnIfWidenedLate(left, type);
            checker.warnIfWidenedLate(right, type);
        }
        return applyAsIs(isComparison(op) ? types.boolean() : type, checker.coerce(left, type),
                         checker.coerce(right, type));
    }

    Expression* applyAsIs(const Type* type, const Expression* first, const Expression* second) {
        Expression* made = checker.combine(op, type, first, second);
        made->span = span;
        return made;
    }

    const Expression* onBools() {
        if (left->type != right->type || !left->type->is(TypeKind::Bool))
            return refuse(isLogical(op) ? "; it needs two bools" : "; cast the bool with 'as ubyte'");
        if (!isLogical(op) && !isEquality(op) && !isBitwise(op)) return refuse("; cast them with 'as ubyte'");
        if (left->isConstant() && (op == Operator::And || op == Operator::Or) && !right->isConstant()) {
            const bool decides = (left->integer != 0) == (op == Operator::Or);
            return decides ? left : checker.node(ExpressionKind::Convert, right->type, span, {right});
        }
        return apply(types.boolean());
    }

    // Null if the strings only stand for their addresses.
    const Expression* onText() {
        const auto textOf = [](const Expression& literal) {
            return std::string_view(literal.symbol->as<Variable>().bytes).substr(0, literal.type->length);
        };
        if (op == Operator::Add && isStringLiteral(*left) && isStringLiteral(*right))
            return checker.stringLiteral(std::string(textOf(*left)).append(textOf(*right)), span);
        if (op == Operator::Multiply && isStringLiteral(*left) && right->is(ExpressionKind::Integer) &&
            right->integer >= 0) {
            std::string text;
            for (int64_t i = 0; i < right->integer && i <= 0xffff && text.size() <= 0xffff; i++) text += textOf(*left);
            return checker.stringLiteral(std::move(text), span);
        }
        if (op == Operator::Add && left->type->isString && right->type->isString)
            return refuse("; strings.append joins texts at run time");
        if (!isComparison(op)) return isAdditive(op) ? nullptr : refuse();
        const Expression* other = left->type->isString ? right : left;
        if (other->isConstant() && other->integer == 0) return nullptr;
        if (other->type->scalarSize == 1 || !checker.converts(other, types.address())) return refuse();
        const Type* byte = types.get(TypeKind::Byte);
        const Expression* order =
            checker.builtin(Builtin::CompareText, byte, span, {checker.toAddress(left), checker.toAddress(right)});
        return applyAsIs(types.boolean(), order, checker.integer(0, byte, span));
    }

    const Expression* onFloats() {
        if (!left->type->isNumber() || !right->type->isNumber()) return refuse();
        if (op == Operator::Remainder || isShift(op) || isBitwise(op))
            return refuse("; it needs integers, not a float");
        const Expression* first = checker.coerce(left, types.real());
        const Expression* second = checker.coerce(right, types.real());
        if (op == Operator::Divide && second->isConstant() && second->real == 0) return divisionByZero();
        if (!first->isConstant() || !second->isConstant()) return apply(types.real());
        const double value = calculate(op, first->real, second->real);
        if (isComparison(op)) return checker.integer(value != 0 ? 1 : 0, types.boolean(), span);
        return checker.real(value, span, combinedLiteral(*left, *right));
    }

    const Expression* divisionByZero() { return checker.fail(span, "division by zero"); }

    const Expression* onPointers() {
        const bool leftPoints = left->type->isAnyPointer();
        const bool bothPoint = leftPoints && right->type->isAnyPointer();
        const Expression* other = leftPoints ? right : left;
        const bool mayBeAddress = bothPoint || checker.converts(other, types.address());
        if (isComparison(op) && mayBeAddress) return apply(types.address());
        if (isAdditive(op) && !bothPoint && (leftPoints || op == Operator::Add)) {
            const Type* type = (leftPoints ? left : right)->type;
            const bool outgrowsAddress = other->type->scalarSize > type->scalarSize && !mayBeAddress;
            if (type->is(TypeKind::Pointer) || !outgrowsAddress) return offsetPointer(type, leftPoints);
        }
        if (isAdditive(op) && bothPoint) {
            for (const Expression* operand : {left, right})
                if (operand->type->is(TypeKind::Pointer) && checker.sizeOfType(operand->type->element) != 1)
                    return refuse("; cast them to 'pointer' to work in bytes");
        }
        left = checker.toInteger(left, "");
        right = checker.toInteger(right, "");
        return onIntegers();
    }

    const Expression* offsetPointer(const Type* type, bool leftPoints) {
        const Expression*& offset = leftPoints ? right : left;
        const bool isSigned = offset->type->isSigned && !offset->isConstant();
        const uint32_t stride = type->is(TypeKind::Pointer) ? checker.sizeOfType(type->element) : 1;
        checker.warnIfWidenedLate(offset, checker.addressInteger());
        offset = checker.coerce(offset, types.address());
        if (stride != 1)
            offset = checker.combine(Operator::Multiply, offset->type, offset,
                                     checker.integer(stride, offset->type, offset->span));
        Expression* sum = applyAsIs(type, left, right);
        sum->hasEitherSign = isSigned && type->is(TypeKind::Address);
        return sum;
    }

    const Expression* onIntegers() {
        if ((op == Operator::Divide || op == Operator::Remainder) && right->isConstant() && right->integer == 0)
            return divisionByZero();
        if (isShift(op)) return shift();
        if (left->isConstant() && right->isConstant()) return fold();
        if (isBitwise(op)) return bitwise();
        subtractInsteadOfNegative();
        const Type* type = checker.commonType(left, right);
        if (type == nullptr) return refuse("; no type holds both, so cast one of them");
        const bool isSquare = op == Operator::Multiply && left->is(ExpressionKind::Variable) &&
                              left->symbol == right->symbol && right->is(ExpressionKind::Variable) && type->isSigned;
        const auto isLoose = [&](const Expression* operand) {
            return operand->isConstant() || (operand->hasEitherSign && operand->type->scalarSize == type->scalarSize);
        };
        const bool keepsEitherSign = (isAdditive(op) || op == Operator::Multiply) && isLoose(left) && isLoose(right);
        Expression* made = apply(isSquare ? types.integer(type->scalarSize, false) : type);
        made->hasEitherSign = isSquare || keepsEitherSign;
        return made;
    }

    // x + -c  ->  x - c, so that an unsigned x stays unsigned.
    void subtractInsteadOfNegative() {
        if (op == Operator::Add && left->isConstant() && left->integer < 0) std::swap(left, right);
        if (!isAdditive(op) || !right->isConstant() || right->integer >= 0 || left->type->isSigned) return;
        const int64_t amount = -right->integer;
        right = checker.integer(amount, smallestType(types, amount, amount, right->type->scalarSize), right->span);
        op = op == Operator::Add ? Operator::Subtract : Operator::Add;
    }

    const Expression* fold() {
        const int64_t value = calculate(op, left->integer, right->integer);
        if (isComparison(op)) return checker.integer(value, types.boolean(), span);
        Expression* folded = foldedInteger(checker, value, *left, *right, span);
        folded->hasEitherSign = isBitwise(op) && (value < 0 || left->hasEitherSign || right->hasEitherSign);
        return folded;
    }

    const Expression* bitwise() {
        const auto widthOf = [](const Expression* operand, const Expression* other) {
            const bool adapts = operand->isConstant() && operand->literal != Literal::No &&
                                operand->type->is(TypeKind::Long) && fits(operand->integer, *other->type);
            return adapts ? 1 : operand->type->scalarSize;
        };
        const uint32_t size = std::max(widthOf(left, right), widthOf(right, left));
        const auto hasSign = [](const Expression* operand) {
            return operand->type->isSigned || operand->hasEitherSign;
        };
        Expression* made = apply(types.integer(size, false));
        made->hasEitherSign = hasSign(left) || hasSign(right);
        return made;
    }

    const Expression* shift() {
        if (right->isConstant() ? !fits(right->integer, *types.ubyte()) : right->type->scalarSize != 1)
            return checker.fail(right->span, "the count of a shift must fit in a ubyte");
        const Expression* count = checker.coerce(right, types.ubyte());
        if (!left->isConstant() || !right->isConstant()) {
            Expression* made = applyAsIs(left->type, left, count);
            made->hasEitherSign = left->hasEitherSign && op == Operator::ShiftLeft;
            return made;
        }
        Expression* narrowCount = checker.copy(count);
        narrowCount->literal = right->literal;
        return foldedInteger(checker, calculate(op, left->integer, right->integer), *left, *narrowCount, span);
    }

    const Expression* onDistinctTypes() {
        const Type* type = left->type;
        const Operator basic = isComparison(op) ? Operator::Less : op;
        const bool mayHaveCase = basic == Operator::Less || (basic >= Operator::Add && basic <= Operator::Remainder);
        const bool leftIsDistinct = type->is(TypeKind::Distinct);
        const Type& distinct = *(leftIsDistinct ? left : right)->type;
        if (!mayHaveCase)
            return refuse("; it can have no case, so cast the operand 'as " + name(*distinct.base()) +
                          "' and the result 'as " + checker.spellingOf(distinct) + "'");
        if (type != right->type)
            return refuse("; both operands must have the one distinct type" +
                          checker.adviceForNumber(*(leftIsDistinct ? right : left), distinct));
        if (isEquality(op))
            return checker.binary(op, checker.coerce(left, type->base()), checker.coerce(right, type->base()), span);

        Sub* sub = checker.generics->findOperator(basic, type, span);
        if (sub == nullptr)
            return refuse("; declare 'case " + std::string(spelling(basic)) + "(" + name(*type) + " a, " + name(*type) +
                          " b)'");
        Expression* called = checker.copy(checker.call(*sub, {left, right}, span));
        called->isReversed = op == Operator::Greater || op == Operator::LessEqual;
        const bool isOpposite = op == Operator::LessEqual || op == Operator::GreaterEqual;
        return isOpposite && !called->isError() ? negation(checker, called, span) : called;
    }

    Checker& checker;
    Types& types;
    Operator op;
    const Expression* left;
    const Expression* right;
    Span span;
};

// (x + 200) + 100  ->  x + 300, if that widens the calculation, as it does in Prog8. Null if it does not apply.
const Expression* regroup(Checker& checker, Operator op, const Expression* inner, const Expression* outer, Span span) {
    if (!inner->is(ExpressionKind::Binary) || !inner->type->isInteger() || !outer->is(ExpressionKind::Integer) ||
        !outer->type->isInteger())
        return nullptr;
    const bool isSum = isAdditive(op) && isAdditive(inner->op);
    if (!isSum && (op != Operator::Multiply || inner->op != Operator::Multiply)) return nullptr;
    const Expression* rest = inner->operands[0];
    const Expression* constant = inner->operands[1];
    if (rest->isConstant() && inner->op != Operator::Subtract) std::swap(rest, constant);
    if (!constant->isConstant()) return nullptr;
    const int64_t first = inner->op == Operator::Subtract ? -constant->integer : constant->integer;
    const int64_t total = calculate(op, first, outer->integer);
    const int64_t amount = isSum ? std::abs(total) : total;
    const Type* type = smallestType(checker.types, amount, amount, outer->type->scalarSize);
    const Expression* merged = checker.integer(amount, type, outer->span);
    if (type->scalarSize <= inner->type->scalarSize || checker.commonType(rest, merged) == nullptr) return nullptr;
    return checker.binary(!isSum ? op : total < 0 ? Operator::Subtract : Operator::Add, rest, merged, span);
}

const Expression* negative(Checker& checker, const Expression* operand, Span span) {
    const Type* type = operand->type;
    if (type->is(TypeKind::Distinct)) {
        if (Sub* sub = checker.generics->findOperator(Operator::Negate, type, span))
            return checker.call(*sub, {operand}, span);
        return checker.fail(span, "'-' cannot be used on " + name(*type) + "; declare 'case -(" + name(*type) + " a)'");
    }
    if (!type->isNumber()) return checker.fail(span, "'-' cannot be used on " + name(*type));
    if (operand->is(ExpressionKind::Real)) return checker.real(-operand->real, span, operand->literal);
    if (operand->is(ExpressionKind::Integer))
        return foldedInteger(checker, -operand->integer, *operand, *operand, span);
    if (type->isInteger() && !type->isSigned) {
        const Type* signedType = checker.types.integer(type->scalarSize, true);
        if (!checker.converts(operand, signedType))
            return checker.fail(
                span, "'-' cannot be used on the unsigned type " + name(*type) + "; cast it to " + name(*signedType));
        operand = checker.coerce(operand, signedType);
    }
    Expression* made = checker.node(ExpressionKind::Unary, operand->type, span, {operand});
    made->op = Operator::Negate;
    return made;
}

const Expression* writtenBinary(Checker& checker, const ast::Expression& written, const Expression* left,
                                const Expression* right) {
    const Operator op = written.op;
    if (const Expression* regrouped = regroup(checker, op, left, right, written.span)) return regrouped;
    if (op != Operator::Subtract)
        if (const Expression* regrouped = regroup(checker, op, right, left, written.span)) return regrouped;

    const Expression* made = checker.binary(op, left, right, written.span);
    if (!made->isError()) checker.warnIfForegone(op, left, right, written.span);
    return made;
}

const Expression* inverse(Checker& checker, const Expression* operand, Span span) {
    operand = checker.toInteger(operand, "the operand of '~'");
    if (operand->isError()) return operand;
    const Type* type = checker.types.integer(operand->type->scalarSize, false);
    if (!operand->isConstant()) {
        Expression* made = checker.node(ExpressionKind::Unary, type, span, {checker.coerce(operand, type)});
        made->op = Operator::Invert;
        made->hasEitherSign = operand->type->isSigned;
        return made;
    }
    // A constant without a type has no width, so its inverse has every higher bit set.
    const bool hasNoWidth = operand->literal == Literal::Untyped;
    const int64_t value = hasNoWidth ? ~operand->integer : wrap(~operand->integer, *type);
    Expression* folded = foldedInteger(checker, value, *operand, *operand, span);
    if (hasNoWidth && operand->integer >= 0 && folded->type->scalarSize > type->scalarSize) {
        folded->type = type;
        folded->integer = wrap(value, *type);
    }
    folded->hasEitherSign = hasNoWidth;
    return folded;
}

}  // namespace

const Type* Checker::commonType(const Expression* left, const Expression* right) {
    if (left->type->is(TypeKind::Float) || right->type->is(TypeKind::Float)) return types.real();
    if (left->isConstant() && !right->isConstant()) std::swap(left, right);
    const Type* one = left->type;
    const Type* other = right->type;
    if (right->isConstant()) {
        const bool isWider =
            other->scalarSize > one->scalarSize && (right->literal == Literal::No || other->scalarSize == 2);
        if (fits(right->integer, *one))
            return isWider ? types.integer(other->scalarSize, one->isSigned || other->isSigned) : one;
        if (one->isSigned && !other->isSigned) return nullptr;
    }
    if (one->scalarSize < other->scalarSize) std::swap(one, other);
    if (one->scalarSize == other->scalarSize) return one->isSigned ? one : other;
    return !one->isSigned && other->isSigned ? nullptr : one;
}

const Expression* Checker::binary(Operator op, const Expression* left, const Expression* right, Span span) {
    return BinaryOperation(*this, op, left, right, span).check();
}

const Expression* Checker::checkBinary(const ast::Expression& written) {
    const Operator op = written.op;
    if (op == Operator::In) return checkContainment(written);
    if (op == Operator::NotIn) {
        const Expression* contained = checkContainment(written);
        return contained->isError() ? contained : negation(*this, contained, written.span);
    }

    // The count of a shift has no say in the result's type, nor the result's receiver in the count's.
    const Expression* left = openValue(*written.operands[0]);
    if (isShift(op)) {
        const Expression* count = value(*written.operands[1]);
        return passReceiverOn({left}, written.span, [this, &written, count](const Expressions& settled) {
            return writtenBinary(*this, written, settled[0], count);
        });
    }

    const Expressions operands = {left, openValue(*written.operands[1])};
    const auto combined = [this, &written](const Expressions& settled) {
        return writtenBinary(*this, written, settled[0], settled[1]);
    };
    if (isComparison(op) || isLogical(op)) return combined(settleTogether(operands));
    return passReceiverOn(operands, written.span, combined);
}

const Expression* Checker::checkPrefix(const ast::Expression& written) {
    const Span span = written.span;
    const ast::Expression& inner = *written.operands[0];
    if (written.op >= Operator::Address) return checkAddressOf(written);
    if (written.op == Operator::Negate && inner.kind == ast::ExpressionKind::Integer && -inner.integer == INT32_MIN)
        return number(INT32_MIN, span);

    const Operator op = written.op;
    const Expression* open = op == Operator::Not ? condition(inner) : openValue(inner);
    return passReceiverOn({open}, span, [this, op, span](const Expressions& settled) {
        const Expression* operand = settled[0];
        if (operand->isError()) return faulty(span);
        if (op == Operator::Not) return negation(*this, operand, span);
        if (op == Operator::Negate) return negative(*this, operand, span);
        if (op == Operator::Invert) return inverse(*this, operand, span);
        return operand->type->isNumber() ? operand : fail(span, "'+' cannot be used on " + name(*operand->type));
    });
}

}  // namespace poly8::sema
