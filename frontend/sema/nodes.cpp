// Makes checked expressions from parts that already have the right types.
#include <cmath>
#include <limits>

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

double largestFloat(const Machine& machine) {
    constexpr double kLargestFiveByteFloat = 1.7014118346e+38;
    if (machine.floatSize() == 5) return kLargestFiveByteFloat;
    if (machine.floatSize() == 4) return 0x1.ffffffp+127;  // everything below rounds to a finite single
    return std::numeric_limits<double>::max();
}

}  // namespace

Expression* Checker::node(ExpressionKind kind, const Type* type, Span span, Expressions operands) {
    auto* made = arena.make<Expression>();
    made->kind = kind;
    made->type = type;
    made->span = span;
    made->operands = std::move(operands);
    return made;
}

Expression* Checker::integer(int64_t value, const Type* type, Span span) {
    Expression* made = node(ExpressionKind::Integer, type, span);
    made->integer = wrap(value, *type);
    return made;
}

Expression* Checker::number(int64_t value, Span span) {
    Expression* made = integer(value, smallestType(types, value, value), span);
    made->literal = Literal::Plain;
    return made;
}

const Expression* Checker::real(double value, Span span, Literal literal) {
    if (!(std::abs(value) <= largestFloat(machine))) return fail(span, "this number is too large for a float");
    Expression* made = node(ExpressionKind::Real, types.real(), span);
    made->real = value;
    made->literal = literal;
    return made;
}

const Expression* Checker::variable(Variable& symbol, Span span) {
    Expression* made = node(ExpressionKind::Variable, symbol.type, span);
    made->symbol = &symbol;
    return made;
}

const Expression* Checker::builtin(Builtin which, const Type* type, Span span, Expressions operands) {
    for (const Expression* operand : operands)
        if (operand->isError()) return faulty(span);
    Expression* made = node(ExpressionKind::Builtin, type, span, std::move(operands));
    made->builtin = which;
    return made;
}

const Expression* Checker::result(size_t index, const Type* type, Span span) {
    Expression* made = node(ExpressionKind::Result, type, span);
    made->integer = static_cast<int64_t>(index);
    return made;
}

// Constants wrap here, as they would at run time.
Expression* Checker::combine(Operator op, const Type* type, const Expression* left, const Expression* right) {
    const Span span = left->span.begin <= right->span.begin ? join(left->span, right->span) : right->span;
    if (left->isError() || right->isError()) return node(ExpressionKind::Error, types.error(), span);
    if (left->is(ExpressionKind::Integer) && right->is(ExpressionKind::Integer))
        return integer(calculate(op, left->integer, right->integer), type, span);
    Expression* made = node(ExpressionKind::Binary, type, span, {left, right});
    made->op = op;
    return made;
}

}  // namespace poly8::sema
