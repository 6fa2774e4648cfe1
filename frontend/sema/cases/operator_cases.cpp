// A case is found by the exact types of its operands. Only a literal converts, to the first of these that has a case
// and takes it:
//
//     the narrowest number type      speed * 2      case *(q8 a, ubyte b)
//     the other operand's type       speed * 0.5    case *(q8 a, q8 b)
//     the only other type            at * 0.5       case *(Vec a, q8 b)
//
// Terms. An *open* value is one such as the generic call `factorial(6)`, whose integer type is still to be chosen by
// the place that takes it. `convert` is the implicit conversion, which may refuse; `converts` asks whether it would
// succeed; `coerce` converts with no check.
#include "frontend/sema/cases/operator_cases.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "frontend/sema/cases/distinct_advice.hpp"
#include "frontend/sema/cases/literal_cases.hpp"
#include "frontend/sema/cases/ordered_types.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/structs.hpp"
#include "frontend/sema/expressions/binary_operations.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/expressions/conversions.hpp"

namespace poly8::sema {
namespace {

using TypeList = std::vector<const Type*>;

// The operator whose case serves `op`.
Operator caseOperator(Operator op) {
    if (isEquality(op)) return Operator::Equal;
    return isComparison(op) ? Operator::Less : op;
}

// The types that may stand beside `own`, with the numbers first, from the narrowest on.
TypeList typesBeside(Checker& checker, Operator op, const Type& own, OperandSide side) {
    if (isComparison(op)) return {&own};
    if (!canHaveCase(op)) return {};

    // The ids of the basic types are in the order of TypeKind.
    TypeList types = checker.generics().operandsBeside(op, &own, side);
    std::ranges::sort(types, {}, [](const Type* type) { return std::pair(!type->isNumber(), type->id); });
    return types;
}

// Whether evaluating it can neither change another operand nor show when it happens.
bool isPure(const Expression& value) {
    if (value.is(ExpressionKind::Call) || value.is(ExpressionKind::Builtin)) return false;
    if (value.is(ExpressionKind::Indirect)) return false;
    if (value.is(ExpressionKind::Variable) && value.symbol->as<Variable>().address != nullptr) return false;
    return std::ranges::all_of(value.operands, [](const Expression* operand) { return isPure(*operand); });
}

// One operation. `own` is the operand that takes cases, or the left one if both do, and `other` the remaining one.
class CaseOperation {
public:
    CaseOperation(Checker& owner, Operator which, const Expression* first, const Expression* second, Span where)
        : checker(owner),
          op(which),
          left(first),
          right(second),
          span(where),
          ownIsLeft(takesCases(*first->type)),
          own((ownIsLeft ? first : second)->type),
          other(ownIsLeft ? right : left),
          candidates(typesBeside(owner, which, *own, ownIsLeft ? OperandSide::Left : OperandSide::Right)) {}

    const Expression* check() {
        if (!canHaveCase(caseOperator(op))) return refuse("; it needs two bools");

        const Type* type = countsAsLiteral(*other) ? typeForLiteral() : typeForValue();
        if (type == nullptr) return refuse(adviceForMissingCase());
        other = convert(checker, other, type);
        if (other->isError()) return checker.nodes().poison(span);

        Sub* sub = checker.generics().findOperator(caseOperator(op), left->type, right->type, span);
        if (sub == nullptr) return isEquality(op) ? compareContents() : refuse(adviceForMissingCase());
        return isComparison(op) ? compare(*sub) : calculate(*sub);
    }

private:
    // ---- The type of the other operand; null if no case takes it

    bool hasCaseFor(const Type* type) const { return std::ranges::find(candidates, type) != candidates.end(); }

    const Type* typeForLiteral() {
        for (const Type* type : candidates)
            if (type->isNumber() && converts(checker, other, type)) return type;

        // If the last type to try fails an assertion, its own error says more than a list of cases would.
        const TypeList others = otherTypesForLiteral();
        const Type* onlyOther = others.size() == 1 ? others[0] : nullptr;
        const bool mayBeOwn = hasCaseFor(own) && takesLiterals(checker, *own);
        if (mayBeOwn && (onlyOther == nullptr || passesLiteralCase(checker, other, own))) return own;
        return onlyOther;
    }

    TypeList otherTypesForLiteral() {
        TypeList others = candidates;
        std::erase_if(others, [&](const Type* type) {
            return type->isNumber() || type == own || !converts(checker, other, type);
        });
        return others;
    }

    // A value has its own type, as it would for a generic's T: a string is a `str`. The alternatives change no bit.
    const Type* typeForValue() {
        const Types& types = checker.types;
        const Type* type = decay(checker, asDeclared(checker, other))->type;
        const Type* asNumber = type->is(TypeKind::Enum) ? type->base() : nullptr;
        const Type* withOtherSign =
            other->hasEitherSign && type->isInteger() ? types.integer(type->scalarSize, !type->isSigned) : nullptr;

        for (const Type* each : {type, asNumber, other->memberOf, withOtherSign})
            if (each != nullptr && hasCaseFor(each)) return each;

        // `candidates` lacks a case that is generic in this operand, as `*(Grid<R, K> a, Grid<K, C> b)` is.
        return checker.generics().findOperator(op, ownIsLeft ? own : type, ownIsLeft ? type : own, span) != nullptr
                   ? type
                   : nullptr;
    }

    // ---- Making the node

    const Expression* calculate(Sub& sub) {
        const Expression* call = makeCall(checker, sub, {left, right}, span);
        if (call->isError() || !left->is(ExpressionKind::Previous) || call->type == left->type) return call;

        return checker.fail(span, fmt::format("'{0}=' needs '{0}' to give {1}, but its case gives {2}", spelling(op),
                                              name(*left->type), name(*call->type)));
    }

    //     a != b  ->  not (a == b)        a > b  ->  b < a        a <= b  ->  not (b < a)        a >= b  ->  not (a <
    //     b)
    const Expression* compare(Sub& sub) {
        const bool isReversed = op == Operator::Greater || op == Operator::LessEqual;
        const bool isNegated = op == Operator::NotEqual || op == Operator::LessEqual || op == Operator::GreaterEqual;

        const Expression* call = isReversed ? callReversed(sub) : makeCall(checker, sub, {left, right}, span);
        return isNegated && !call->isError() ? checker.nodes().logicalNot(call, span) : call;
    }

    // The operands are still evaluated from left to right. A Call can be marked for that, but not one that is evaluated
    // at once, or whose arguments have become indexes and pointers for `ref` parameters.
    const Expression* callReversed(Sub& sub) {
        if (!sub.hasCopies && !checker.context().needsConstant) {
            Expression* call = checker.nodes().copy(makeCall(checker, sub, {left, right}, span));
            call->isReversed = true;
            return call;
        }

        const bool orderIsFree = isStatic(*left) || isStatic(*right) || (isPure(*left) && isPure(*right));
        return orderIsFree ? makeCall(checker, sub, {right, left}, span) : compareCopies(checker, left, right, span);
    }

    // Without a case of `==`, a distinct type compares as its base does, and a struct field by field.
    const Expression* compareContents() {
        if (own->is(TypeKind::Distinct))
            return applyBinary(checker, op, coerce(checker, left, own->base()), coerce(checker, right, own->base()),
                               span);

        findEqualities(checker, own, span);
        Expression* made = checker.nodes().binary(op, checker.types.boolean(), left, right);
        made->span = span;
        return made;
    }

    // ---- Errors

    const Expression* refuse(const std::string& advice) {
        return refuseOperands(checker, op, *left, *right, span, advice);
    }

    std::string adviceForMissingCase() {
        if (isComparison(op) && other->type != own) {
            const std::string kind = own->is(TypeKind::Distinct) ? "distinct type" : "type";
            return "; both operands must have the one " + kind + adviceForValue(checker, *other, *own);
        }

        if (countsAsLiteral(*other) && otherTypesForLiteral().size() > 1)
            return "; it has cases for " + listed(otherTypesForLiteral()) +
                   ", so give the number one of those types with a const";

        // A value does not convert, but may be cast. Of several types, the narrowest that keeps its value is named.
        for (const Type* type : candidates)
            if (!countsAsLiteral(*other) && type->isNumber() && converts(checker, other, type))
                return "; only a literal operand converts, so cast it with 'as " + name(*type) + "'";

        // Or it may be meant as a second value of the type. No list would turn a number into a struct.
        const bool isNumberLike = own->is(TypeKind::Distinct) || takesLiterals(checker, *own);
        const std::string conversion = isNumberLike && hasCaseFor(own) ? adviceForValue(checker, *other, *own) : "";
        if (!conversion.empty()) return "; its case takes two of " + name(*own) + conversion;

        const std::string declaration =
            fmt::format("declare 'case {}({} a, {} b)'", spelling(caseOperator(op)), spellingOf(checker, *left->type),
                        spellingOf(checker, *decay(checker, right)->type));
        if (candidates.empty() || isComparison(op)) return "; " + declaration;
        return "; beside " + name(*own) + " it takes " + listed(candidates) + ", so use that or " + declaration;
    }

    static std::string listed(const TypeList& types) {
        std::string text;
        for (const Type* type : types) text += (text.empty() ? "" : " or ") + name(*type);
        return text;
    }

    Checker& checker;
    Operator op;
    const Expression* left;
    const Expression* right;
    Span span;

    bool ownIsLeft;
    const Type* own;
    const Expression*& other;  // `left` or `right` itself
    TypeList candidates;
};

// Structs may share the types of their fields, so each type is visited once.
void findEqualities(Checker& checker, const Type* type, Span span, std::unordered_set<const Type*>& visited) {
    if (type->isAnyArray()) type = type->element;
    if (!takesCases(*type) || !visited.insert(type).second) return;

    Sub* equality = checker.generics().findEquality(type, span);
    if (type->is(TypeKind::Distinct)) {
        type->symbol->as<DistinctType>().equality = equality;
        return;
    }

    requireLayout(checker, type);
    auto& declared = type->symbol->as<Struct>();
    declared.equality = equality;
    if (equality != nullptr) return;
    for (const Field& field : declared.fields) findEqualities(checker, field.type, span, visited);
}

}  // namespace

const Expression* applyCase(Checker& checker, Operator op, const Expression* left, const Expression* right, Span span) {
    return CaseOperation(checker, op, left, right, span).check();
}

const Expression* negateByCase(Checker& checker, const Expression* operand, Span span) {
    const Type* type = operand->type;
    if (Sub* sub = checker.generics().findOperator(Operator::Negate, type, nullptr, span))
        return makeCall(checker, *sub, {operand}, span);
    return checker.fail(
        span, "'-' cannot be used on " + name(*type) + "; declare 'case -(" + spellingOf(checker, *type) + " a)'");
}

void findEqualities(Checker& checker, const Type* type, Span span) {
    std::unordered_set<const Type*> visited;
    findEqualities(checker, type, span, visited);
}

// As for a literal, the other operand's type goes first. It also serves if no case takes a struct, so that the error
// is about the missing case and not about the list.
const Type* structBeside(Checker& checker, Operator op, const Type& own, OperandSide side) {
    if (own.isError()) return &own;
    if (!takesCases(own)) return nullptr;

    TypeList structs = typesBeside(checker, op, own, side);
    std::erase_if(structs, [](const Type* type) { return !type->is(TypeKind::Struct); });
    if (structs.size() == 1) return structs[0];
    return own.is(TypeKind::Struct) ? &own : nullptr;
}

const Expression* finalizeBeside(Checker& checker, Operator op, const Expression* value, const Type& own,
                                 OperandSide side) {
    if (!isOpen(value) || !takesCases(own)) return value;

    for (const Type* type : typesBeside(checker, op, own, side))
        if (value->open->constraint.isMetBy(type)) return finalize(checker, value, {type});
    return finalize(checker, value, {nullptr});
}

}  // namespace poly8::sema
