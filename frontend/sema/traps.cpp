// Warnings about valid code that seldom does what its author meant.
#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// What is pointless for one type may be needed for the generic's others.
bool inSpecialization(const Context& context) {
    for (const Scope* scope = context.scope; scope != nullptr; scope = scope->parent)
        if (scope->is(SymbolKind::Sub) && !scope->as<Sub>().bindings.empty()) return true;
    return false;
}

}  // namespace

void Checker::warnIfWidenedLate(const Expression* from, const Type* to) {
    const bool widens = from->type->isInteger() && (to->is(TypeKind::Float) || to->scalarSize > from->type->scalarSize);
    if (!widens || inLibrary(from->span)) return;
    const std::string narrow = name(*from->type);
    const std::string wide = name(*to);
    if (from->is(ExpressionKind::Binary) && from->op == Operator::Multiply && to->isInteger())
        warning(from->span, "this product is computed in " + narrow + " before it is widened to " + wide +
                                "; cast an operand if it can overflow, or else the product");
    else if (settings.warnImplicitCasts && !from->isConstant())
        warning(from->span, excerpt(from->span) + " is silently widened from " + narrow + " to " + wide);
}

void Checker::warnIfForegone(Operator op, const Expression* left, const Expression* right, Span span) {
    const Type& type = *left->type;
    const bool isWritten = right->is(ExpressionKind::Integer) && right->literal == Literal::Plain;
    if (!isWritten || !type.isInteger() || left->isConstant() || left->hasEitherSign || inSpecialization(context))
        return;
    const int64_t values = int64_t{1} << (8 * type.scalarSize);
    const int64_t lowest = type.isSigned ? -values / 2 : 0;
    if (op == Operator::ShiftLeft && right->integer >= 8 * type.scalarSize) {
        warning(span, "this shifts every bit out of the " + name(type) + " and gives 0; cast it to a wider type first");
    } else if (isComparison(op) && right->integer >= lowest) {
        const int64_t atLowest = calculate(op, lowest, right->integer);
        const bool isEquality = op == Operator::Equal || op == Operator::NotEqual;
        if (isEquality ? !fits(right->integer, type) : atLowest == calculate(op, lowest + values - 1, right->integer))
            warning(span, std::string("this is ") + (atLowest != 0 ? "true" : "false") + " for every " + name(type));
    }
}

}  // namespace poly8::sema
