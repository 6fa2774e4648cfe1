// The evaluator runs the case, in IEEE double. In an if-expression each arm is converted by itself, so the choice at
// run time is between constants of the type.
#include "frontend/sema/cases/literal_cases.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/constants/evaluation.hpp"

namespace poly8::sema {
namespace {

enum class Failure : uint8_t { IsReported, GivesNull };

const Expression* run(Checker& checker, const Expression* literal, const Type* type, Failure failure) {
    // A choice of literals holds these two kinds besides the numbers, and its conversions change no value.
    if (literal->is(ExpressionKind::Convert)) return run(checker, literal->operands[0], type, failure);
    if (literal->is(ExpressionKind::If)) {
        const Expression* one = run(checker, literal->operands[1], type, failure);
        const Expression* other = run(checker, literal->operands[2], type, failure);
        if (one == nullptr || other == nullptr) return nullptr;
        if (one->isError() || other->isError()) return checker.nodes().poison(literal->span);
        return checker.nodes().node(ExpressionKind::If, type, literal->span, {literal->operands[0], one, other});
    }

    Sub* sub = checker.generics().findLiteral(type, literal->span);
    if (sub == nullptr) return checker.nodes().poison(literal->span);

    const double value = literal->is(ExpressionKind::Real) ? literal->real : static_cast<double>(literal->integer);
    return evaluateLiteralCase(checker, *sub, value, type, literal->span, failure == Failure::GivesNull);
}

}  // namespace

// A `const long` only calculates as a literal does.
bool countsAsLiteral(const Expression& value) {
    const bool isNumber = value.isConstant() && value.literal != Literal::No && !value.isDeclaredLong;
    return value.type->isNumber() && (isNumber || value.choosesLiteral);
}

bool takesLiterals(Checker& checker, const Type& type) { return checker.generics().hasLiteralCase(&type); }

const Expression* applyLiteralCase(Checker& checker, const Expression* literal, const Type* type) {
    return run(checker, literal, type, Failure::IsReported);
}

bool passesLiteralCase(Checker& checker, const Expression* literal, const Type* type) {
    return run(checker, literal, type, Failure::GivesNull) != nullptr;
}

bool inLiteralCase(const Context& context) {
    for (const Symbol* symbol = context.subject; symbol != nullptr; symbol = symbol->parent)
        if (symbol->is(SymbolKind::Sub) && isLiteralCase(symbol->as<Sub>())) return true;
    return false;
}

}  // namespace poly8::sema
