// The tree is rebuilt from its leaves up, and each new node is simplified until no rule applies. Constants are
// calculated in the host's doubles, and only the final ones are cut to five bytes.
//
//     float scale = 2.5       a variable that never changes is a constant
//     x * 3 / 7               x * 0.428571...
//     x * y + x               x * (y + 1)
//     x * (y + z)             (y + z) * x
//
// The order of a product's operands matters, since the ROM drops other bits of each.
#include "backends/lower/rom_floats/regrouping.hpp"

#include <algorithm>
#include <cmath>

#include "backends/lower/statement_queries.hpp"
#include "frontend/program/float_functions.hpp"
#include "frontend/program/numbers.hpp"
#include "stdlib/names.hpp"

namespace poly8::lower {
namespace {

using sema::Expression;
using sema::ExpressionKind;
using sema::Operator;
using Term = FloatRegrouping::Term;

// The five-byte format ends just below this.
constexpr double kFloatLimit = 0x1p127;

// A longer chain of variables that each take their value from the next is not followed, which bounds the recursion.
constexpr int kLongestChain = 32;

bool isNumber(Term term) { return term->is(ExpressionKind::Real); }
bool isNumber(Term term, double value) { return isNumber(term) && term->real == value; }
bool isBinary(Term term, Operator op) { return term->is(ExpressionKind::Binary) && term->op == op; }
bool commutes(Operator op) { return op == Operator::Add || op == Operator::Multiply; }
bool isSum(Operator op) { return op == Operator::Add || op == Operator::Subtract; }

bool isFloatFunction(const Expression& call) {
    return call.symbol->isLibrary && call.symbol->parent->name == library::kFloatsBlock;
}

// What is out of range is left for the program to find at run time.
std::optional<double> ifInRange(std::optional<double> value) {
    return value && std::fabs(*value) < kFloatLimit ? value : std::nullopt;
}

std::optional<double> fold(Operator op, double left, double right) {
    if (op == Operator::Divide && right == 0) return std::nullopt;
    return ifInRange(sema::calculate(op, left, right));
}

// The source does not show a conversion that has its operand's position.
Term asWritten(Term term) {
    while (term->is(ExpressionKind::Convert) && term->span.begin == term->operands[0]->span.begin &&
           term->span.end == term->operands[0]->span.end)
        term = term->operands[0];
    return term;
}

bool isFixedElement(Term term) { return term->is(ExpressionKind::Element) && term->operands[1]->isConstant(); }
bool isByteAtAddress(Term term) { return term->is(ExpressionKind::Indirect) && term->type->scalarSize == 1; }

// Before it simplifies anything, Prog8 moves a bare name to the right of anything else, calls included.
bool nameIsLeft(Term left, Term right) {
    const auto isName = [](Term term) {
        return term->is(ExpressionKind::Variable) || isNumber(term) || isFixedElement(term) || isByteAtAddress(term);
    };
    return isName(asWritten(left)) && !isName(asWritten(right));
}

int complexityOf(Term term) {
    constexpr int kCalculated = 3;
    while (term->is(ExpressionKind::Convert)) term = term->operands[0];
    if (term->isConstant()) return 0;
    if (term->is(ExpressionKind::Variable)) return 1;
    return isFixedElement(term) || isByteAtAddress(term) ? 2 : kCalculated;
}

}  // namespace

bool hasSideEffects(const Expression& expression) {
    return anyPart(expression, [](const Expression& part) {
        if (part.is(ExpressionKind::Call)) return !isFloatFunction(part);

        // A comparison may call a case of `==`, or compare the floats in a struct.
        if (comparesStructs(part)) return true;
        if (part.is(ExpressionKind::InArray))
            return !part.operands[0]->type->isScalar() || equalityOf(*part.operands[0]->type) != nullptr;

        using enum sema::Builtin;
        constexpr sema::Builtin kWithEffects[] = {Pop, Pokemon, Keep, Call, CallFar, CallFar2};
        return part.is(ExpressionKind::Builtin) && std::ranges::count(kWithEffects, part.builtin) != 0;
    });
}

bool simplerIsLeft(const Expression& left, const Expression& right) {
    // Prog8 takes every call of a sub, and every access through a pointer, to have an effect.
    const auto mayHaveEffect = [](const Expression& part) {
        return part.is(ExpressionKind::Call) || (part.is(ExpressionKind::Indirect) && !isByteAtAddress(&part));
    };
    return complexityOf(&left) < complexityOf(&right) && !anyPart(right, mayHaveEffect);
}

// ---- Leaves

Term FloatRegrouping::regroup(const Expression& expression) {
    std::vector<Term> operands;
    if (expression.is(ExpressionKind::Binary) || expression.is(ExpressionKind::Unary))
        for (const Term operand : expression.operands) operands.push_back(regroup(*operand));
    const std::optional<double> value = operands.empty() ? valueOf(expression) : std::nullopt;

    model = &expression;
    if (operands.empty()) return value ? number(*value) : &expression;
    if (operands.size() == 1) return negated(operands[0]);

    const Operator op = expression.op;
    if (commutes(op) && nameIsLeft(resolved(expression.operands[0]), resolved(expression.operands[1])))
        return combine(op, operands[1], operands[0], /*isReversed=*/true);
    return combine(op, operands[0], operands[1]);
}

std::optional<double> FloatRegrouping::valueOf(const Expression& leaf) {
    const auto isFloat = [](Term term) { return term->type->base()->is(sema::TypeKind::Float); };
    switch (leaf.kind) {
        case ExpressionKind::Real: return leaf.real;
        case ExpressionKind::Integer: return static_cast<double>(leaf.integer);
        case ExpressionKind::Variable: return valueOf(leaf.symbol->as<sema::Variable>());
        case ExpressionKind::Convert:
            return isFloat(&leaf) && !isFloat(leaf.operands[0]) ? valueOf(*leaf.operands[0]) : std::nullopt;
        case ExpressionKind::Call:
        case ExpressionKind::Builtin: break;
        default: return std::nullopt;
    }

    const bool isCall = leaf.is(ExpressionKind::Call);
    if (!isFloat(&leaf) || (isCall && !isFloatFunction(leaf)) || !std::ranges::all_of(leaf.operands, isFloat))
        return std::nullopt;

    std::vector<double> arguments;
    for (const Term operand : leaf.operands) {
        const Term argument = regroup(*operand);
        if (!isNumber(argument)) return std::nullopt;
        arguments.push_back(argument->real);
    }

    if (isCall) return ifInRange(sema::calculateFloatSub(leaf.symbol->name, arguments, /*likeProg8=*/true));
    if (leaf.builtin == sema::Builtin::Abs) return std::fabs(arguments[0]);
    return leaf.builtin == sema::Builtin::Sqrt ? ifInRange(std::sqrt(arguments[0])) : std::nullopt;
}

std::optional<double> FloatRegrouping::valueOf(const sema::Variable& variable) {
    const Term initial = variable.onlyValue;
    if (initial == nullptr || chain == kLongestChain) return std::nullopt;
    if (!variable.type->base()->is(sema::TypeKind::Float))
        return initial->isConstant() ? valueOf(*initial) : std::nullopt;

    // The entry is made first, which ends the search if a variable's value leads back to itself.
    const auto [entry, isNew] = lowering.constantFloats.try_emplace(&variable);
    std::optional<double>& known = entry->second;
    if (!isNew) return known;

    ++chain;
    if (const Term value = regroup(*initial); isNumber(value)) known = value->real;
    --chain;
    return known;
}

Term FloatRegrouping::resolved(Term term) const {
    return term->is(ExpressionKind::Previous) && target != nullptr ? target : term;
}

bool FloatRegrouping::areSame(Term one, Term other) const {
    one = resolved(one);
    other = resolved(other);

    // A device may give another value each time.
    constexpr ExpressionKind kComparable[] = {
        ExpressionKind::Integer, ExpressionKind::Real,     ExpressionKind::Variable,
        ExpressionKind::Element, ExpressionKind::Indirect, ExpressionKind::Convert,
        ExpressionKind::Unary,   ExpressionKind::Binary,   ExpressionKind::Field};
    const bool isMapped =
        one->is(ExpressionKind::Variable) && one->symbol->as<sema::Variable>().role == sema::Variable::Role::Mapped;
    const bool isUntyped = one->is(ExpressionKind::Indirect) && !one->operands[0]->type->is(sema::TypeKind::Pointer);
    if (std::ranges::count(kComparable, one->kind) == 0 || isMapped || isUntyped) return false;

    const auto fields = [](Term term) {
        return std::tie(term->kind, term->op, term->type, term->integer, term->real, term->symbol, term->stride);
    };
    return fields(one) == fields(other) &&
           std::ranges::equal(one->operands, other->operands, [&](Term a, Term b) { return areSame(a, b); });
}

// ---- New nodes

Term FloatRegrouping::number(double value) {
    return &nodes.emplace_back(
        Expression{.kind = ExpressionKind::Real, .span = model->span, .type = model->type, .real = value});
}

Term FloatRegrouping::negated(Term operand) {
    if (isNumber(operand)) return number(-operand->real);
    if (operand->is(ExpressionKind::Unary)) return operand->operands[0];
    return &nodes.emplace_back(Expression{.kind = ExpressionKind::Unary,
                                          .op = Operator::Negate,
                                          .span = model->span,
                                          .type = model->type,
                                          .operands = {operand}});
}

Term FloatRegrouping::node(Operator op, Term left, Term right, bool isReversed) {
    return &nodes.emplace_back(Expression{.kind = ExpressionKind::Binary,
                                          .op = op,
                                          .isReversed = isReversed,
                                          .span = model->span,
                                          .type = model->type,
                                          .operands = {left, right}});
}

Term FloatRegrouping::combine(Operator op, Term left, Term right, bool isReversed) {
    if (isNumber(left) && isNumber(right)) {
        const std::optional<double> value = fold(op, left->real, right->real);
        return value ? number(*value) : node(op, left, right);
    }

    const auto exchangeIf = [&](bool wanted) {
        if (!commutes(op) || !wanted) return;
        std::swap(left, right);
        isReversed = !isReversed;
    };
    exchangeIf(isNumber(left));

    if (const Term joined = joinConstants(op, left, right)) return joined;
    if (const Term joined = joinPairs(op, left, right)) return joined;
    if (const Term simpler = dropIdentity(op, left, right, isReversed)) return simpler;
    if (const Term product = factor(op, left, right)) return product;

    exchangeIf(simplerIsLeft(*resolved(left), *resolved(right)));
    return node(op, left, right, isReversed);
}

// ---- The rules. Each gives null if it does not apply.

// Two constants on either side of one unknown become one. Products and quotients go just as sums and differences do:
//
//     (v + k) + c  ->  v + (k + c)      (v + k) - c  ->  v + (k - c)      c - (v + k)  ->  (c - k) - v
//     (v - k) + c  ->  v + (c - k)      (v - k) - c  ->  v - (k + c)      c - (v - k)  ->  (c + k) - v
//     (k - v) + c  ->  (k + c) - v      (k - v) - c  ->  (k - c) - v      c - (k - v)  ->  v + (c - k)
Term FloatRegrouping::joinConstants(Operator op, Term left, Term right) {
    const Operator plus = isSum(op) ? Operator::Add : Operator::Multiply;
    const Operator minus = isSum(op) ? Operator::Subtract : Operator::Divide;
    const bool constantLeads = isNumber(left);
    const Term inner = constantLeads ? right : left;
    if (!(constantLeads || isNumber(right)) || !(isBinary(inner, plus) || isBinary(inner, minus))) return nullptr;

    const bool innerConstantLeads = isNumber(inner->operands[0]);
    if (innerConstantLeads == isNumber(inner->operands[1])) return nullptr;
    const Term v = inner->operands[innerConstantLeads ? 1 : 0];
    const double k = inner->operands[innerConstantLeads ? 0 : 1]->real;
    const double c = (constantLeads ? left : right)->real;

    const auto after = [&](Operator outer, std::optional<double> joined) {
        return joined ? combine(outer, v, number(*joined)) : nullptr;
    };
    const auto before = [&](std::optional<double> joined) {
        return joined ? combine(minus, number(*joined), v) : nullptr;
    };

    if (innerConstantLeads) return constantLeads ? after(plus, fold(minus, c, k)) : before(fold(op, k, c));
    if (constantLeads) return before(fold(inner->op == plus ? minus : plus, c, k));
    if (inner->op == plus) return after(plus, fold(op, k, c));
    return op == plus ? after(plus, fold(minus, c, k)) : after(minus, fold(plus, k, c));
}

//     (x + a) ± (y + b)  ->  (x ± y) + (a ± b), and likewise with two differences
//     x * a ± y * a      ->  (x ± y) * a
Term FloatRegrouping::joinPairs(Operator op, Term left, Term right) {
    const bool areAlike = left->is(ExpressionKind::Binary) && isBinary(right, left->op) && left->op != Operator::Divide;
    if (!isSum(op) || !areAlike || !isNumber(left->operands[1]) || !isNumber(right->operands[1])) return nullptr;

    const double a = left->operands[1]->real;
    const double b = right->operands[1]->real;
    const std::optional<double> constant = isSum(left->op) ? fold(op, a, b) : a;
    if (!constant || (!isSum(left->op) && a != b)) return nullptr;
    return combine(left->op, combine(op, left->operands[0], right->operands[0]), number(*constant));
}

// Zeros, ones and signs go: x * -1 is -x, and x + -y is x - y.
Term FloatRegrouping::dropIdentity(Operator op, Term left, Term right, bool isReversed) {
    if (!isSum(op)) {
        if (isNumber(right, 1)) return left;
        return isNumber(right, -1) ? negated(left) : nullptr;
    }

    const Operator opposite = op == Operator::Add ? Operator::Subtract : Operator::Add;
    if (isNumber(right, 0)) return left;
    if (right->is(ExpressionKind::Unary) || (isNumber(right) && right->real < 0))
        return combine(opposite, left, negated(right), isReversed);
    if (op == Operator::Add)
        return left->is(ExpressionKind::Unary) ? combine(opposite, right, negated(left), !isReversed) : nullptr;

    if (isNumber(left, 0)) return negated(right);
    return areSame(left, right) ? number(0) : nullptr;
}

//     x * y ± x  ->  x * (y ± 1)        x + x * y  ->  x * (y + 1)
Term FloatRegrouping::factor(Operator op, Term left, Term right) {
    const bool productLeads = isBinary(left, Operator::Multiply);
    const Term product = productLeads ? left : right;
    const Term x = productLeads ? right : left;
    const bool hasShape = productLeads ? isSum(op) : op == Operator::Add && isBinary(right, Operator::Multiply);
    if (!hasShape) return nullptr;

    for (const size_t at : {0, 1}) {
        const Term y = product->operands[1 - at];
        if (areSame(x, product->operands[at]) && !hasSideEffects(*y))
            return combine(Operator::Multiply, x, combine(op, y, number(1)));
    }
    return nullptr;
}

}  // namespace poly8::lower
