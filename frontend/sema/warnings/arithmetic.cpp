// These warnings look only at the types of the operands and at constants. No ranges of values are tracked.
//
// Terms:
// - A *specialization* is a generic sub's copy for one list of types.
// - `hasEitherSign` marks a result such as `w & 15`, which may be assigned without a cast to both the signed and the
//   unsigned type of its width.
// - A Plain literal is a number as it is written, or one such as `len(table)`, as opposed to a named constant.
#include "frontend/sema/warnings/arithmetic.hpp"

#include "frontend/program/numbers.hpp"
#include "frontend/sema/checker.hpp"

namespace poly8::sema {
namespace {

// `bindings` is a sub's text such as `T = ubyte`, which is empty unless it has type variables.
bool inSpecialization(const Context& context) {
    for (const Scope* scope = context.scope; scope != nullptr; scope = scope->parent)
        if (scope->is(SymbolKind::Sub) && !scope->as<Sub>().bindings.empty()) return true;
    return false;
}

// The result of `x op constant`, if it is the same for every x of the type. A constant below the type's range changes
// the type in which the comparison is made, so nothing is claimed for it.
std::optional<bool> fixedComparison(Operator op, const Type& type, int64_t constant) {
    if (constant < lowestValue(type)) return std::nullopt;

    // An ordering changes its result at most once along the range, so the two ends tell.
    const int64_t atLowest = calculate(op, lowestValue(type), constant);
    const bool isFixed =
        isEquality(op) ? !fits(constant, type) : atLowest == calculate(op, highestValue(type), constant);
    if (!isFixed) return std::nullopt;
    return atLowest != 0;
}

}  // namespace

void warnIfWidenedLate(Checker& checker, const Expression* from, const Type* to) {
    const bool widens = from->type->isInteger() && (to->is(TypeKind::Float) || to->scalarSize > from->type->scalarSize);
    if (!widens || checker.inLibrary(from->span)) return;

    // Of the operators that can overflow, only `*` gets a warning by default, as a heuristic: products outgrow a byte
    // far more readily than sums do.
    const bool isProduct = from->is(ExpressionKind::Binary) && from->op == Operator::Multiply;
    if (isProduct && to->isInteger()) {
        checker.report().warning(from->span, "this product is computed in " + name(*from->type) +
                                                 " before it is widened to " + name(*to) +
                                                 "; cast an operand if it can overflow, or else the product");
    } else if (checker.settings().warnImplicitCasts && !from->isConstant()) {
        checker.report().warning(from->span, checker.report().excerpt(from->span) + " is silently widened from " +
                                                 name(*from->type) + " to " + name(*to));
    }
}

void warnIfTypeDecidesResult(Checker& checker, Operator op, const Expression* left, const Expression* right,
                             Span span) {
    // A named constant may be a setting with other values in other builds. Likewise, what is pointless for one of a
    // generic's types may be needed for the others.
    const Type& type = *left->type;
    // Only the usual order is looked at, so `0 <= n` gets no warning.
    const bool rightIsPlainNumber = right->is(ExpressionKind::Integer) && right->literal == Literal::Plain;
    const bool leftHasOneRange = type.isInteger() && !left->isConstant() && !left->hasEitherSign;
    if (!rightIsPlainNumber || !leftHasOneRange || inSpecialization(checker.context())) return;

    if (op == Operator::ShiftLeft && right->integer >= 8 * type.scalarSize)
        checker.report().warning(
            span, "this shifts every bit out of the " + name(type) + " and gives 0; cast it to a wider type first");

    if (!isComparison(op)) return;
    if (const std::optional<bool> result = fixedComparison(op, type, right->integer))
        checker.report().warning(span,
                                 std::string("this is ") + (*result ? "true" : "false") + " for every " + name(type));
}

}  // namespace poly8::sema
