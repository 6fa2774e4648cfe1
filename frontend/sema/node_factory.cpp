// Each method allocates one node and fills the fields that its kind uses.
#include "frontend/sema/node_factory.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "frontend/program/numbers.hpp"

namespace poly8::sema {
namespace {

// Constants are calculated in the host's doubles, and rounded to the machine's format only when they are stored.
double largestFloat(const Machine& machine) {
    constexpr double kLargestFiveByteFloat = 1.7014118346e+38;  // Commodore's format, which ends just below 2^127
    constexpr double kLargestSingle = 0x1.ffffffp+127;          // everything below this rounds to a finite IEEE single

    if (machine.floatSize() == 5) return kLargestFiveByteFloat;
    if (machine.floatSize() == 4) return kLargestSingle;
    return std::numeric_limits<double>::max();
}

}  // namespace

// Assembly names the user's symbols with a prefix for their kind, as in `p8v_counter`. The library's blocks have none,
// and a member follows its block.
void NodeFactory::initialize(Symbol& symbol, std::string_view name, Span span, Scope* parent) {
    symbol.id = symbolCount++;
    symbol.name = name;
    symbol.span = span;
    symbol.parent = parent;
    symbol.isLibrary = options.inLibrary(span);
    symbol.isPrefixed = parent != nullptr ? parent->isPrefixed : !symbol.isLibrary;
}

Expression* NodeFactory::node(ExpressionKind kind, const Type* type, Span span, Expressions operands) {
    auto* made = arena.make<Expression>();
    made->kind = kind;
    made->type = type;
    made->span = span;
    made->operands = std::move(operands);
    return made;
}

Expression* NodeFactory::integer(int64_t value, const Type* type, Span span) {
    Expression* made = node(ExpressionKind::Integer, type, span);
    made->integer = wrap(value, *type);
    return made;
}

Expression* NodeFactory::literal(int64_t value, Span span) {
    Expression* made = integer(value, smallestType(types, value, value), span);
    made->literal = Literal::Plain;
    return made;
}

const Expression* NodeFactory::real(double value, Span span, Literal looseness) {
    const bool isInRange = std::abs(value) <= largestFloat(machine);  // false for a NaN too
    if (!isInRange) {
        reporter.error(span, "this number is too large for a float");
        return poison(span);
    }

    Expression* made = node(ExpressionKind::Real, types.real(), span);
    made->real = value;
    made->literal = looseness;
    return made;
}

const Expression* NodeFactory::variable(Variable& symbol, Span span) {
    Expression* made = node(ExpressionKind::Variable, symbol.type, span);
    made->symbol = &symbol;
    return made;
}

const Expression* NodeFactory::symbolAddress(Symbol* symbol, Span span) {
    Expression* made = node(ExpressionKind::SymbolAddress, types.address(), span);
    made->symbol = symbol;
    return made;
}

Expression* NodeFactory::result(size_t index, const Type* type, Span span) {
    Expression* made = node(ExpressionKind::Result, type, span);
    made->integer = static_cast<int64_t>(index);
    return made;
}

Expression* NodeFactory::conversion(const Expression* operand, const Type* to, Span span) {
    return node(ExpressionKind::Convert, to, span, {operand});
}

Expression* NodeFactory::unary(Operator op, const Expression* operand, Span span) {
    Expression* made = node(ExpressionKind::Unary, operand->type, span, {operand});
    made->op = op;
    return made;
}

const Expression* NodeFactory::logicalNot(const Expression* operand, Span span) {
    if (operand->isConstant()) return boolean(operand->integer == 0, span);
    return unary(Operator::Not, operand, span);
}

const Expression* NodeFactory::builtin(Builtin which, const Type* type, Span span, Expressions operands) {
    if (anyPoisoned(operands)) return poison(span);

    Expression* made = node(ExpressionKind::Builtin, type, span, std::move(operands));
    made->builtin = which;
    return made;
}

Expression* NodeFactory::binary(Operator op, const Type* type, const Expression* left, const Expression* right) {
    // A rewrite may have swapped the operands, and a span cannot run backwards.
    const bool inSourceOrder = left->span.begin <= right->span.begin;
    const Span span = inSourceOrder ? join(left->span, right->span) : right->span;

    if (left->isError() || right->isError()) return poison(span);
    // The caller has refused a constant divisor of zero.
    if (left->is(ExpressionKind::Integer) && right->is(ExpressionKind::Integer))
        return integer(calculate(op, left->integer, right->integer), type, span);

    Expression* made = node(ExpressionKind::Binary, type, span, {left, right});
    made->op = op;
    return made;
}

bool anyPoisoned(const Expressions& expressions) { return std::ranges::any_of(expressions, &Expression::isError); }

bool allIntegerConstants(const Expressions& expressions) {
    return std::ranges::all_of(expressions, [](const Expression* each) { return each->is(ExpressionKind::Integer); });
}

}  // namespace poly8::sema
