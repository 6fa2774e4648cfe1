// Each is a call of a generic in the library, whose parameters hold the operands, so that these are evaluated once and
// in order. A missing case is reported here, at the user's line, before the generic could meet it.
#include "frontend/sema/cases/ordered_types.hpp"

#include <fmt/core.h>

#include "frontend/sema/cases/distinct_advice.hpp"
#include "frontend/sema/cases/literal_cases.hpp"
#include "frontend/sema/cases/operator_cases.hpp"
#include "frontend/sema/checker.hpp"
#include "frontend/sema/declarations/type_rules.hpp"
#include "frontend/sema/expressions/calls.hpp"
#include "frontend/sema/expressions/conversions.hpp"
#include "stdlib/names.hpp"

namespace poly8::sema {
namespace {

// The arguments have one type, which is the generic's T.
const Expression* callLibrary(Checker& checker, std::string_view generic, const Expressions& arguments, Span span) {
    Block* block = checker.findBlock(library::blockPart(generic));
    Symbol* callee = block != nullptr ? checker.findMember(*block, library::memberPart(generic)) : nullptr;
    if (callee == nullptr || !callee->is(SymbolKind::GenericSub))
        return checker.fail(span, "this needs the library's generic " + inQuotes(generic));

    Sub* sub = checker.generics().specialize({.callee = callee, .span = span, .arguments = arguments});
    return sub != nullptr ? makeCall(checker, *sub, arguments, span) : checker.nodes().poison(span);
}

// `declaration` has {0} for the type.
const Expression* reportMissing(Checker& checker, std::string_view function, const Type& type,
                                fmt::format_string<std::string> declaration, Span span) {
    return checker.fail(span, fmt::format("'{}' cannot be used on {}; declare '{}'", function, name(type),
                                          fmt::format(declaration, spellingOf(checker, type))));
}

// Null if the type has `<`.
const Expression* refuseUnordered(Checker& checker, std::string_view function, const Type* type, Span span) {
    if (!takesCases(*type) || checker.generics().findOperator(Operator::Less, type, type, span) != nullptr)
        return nullptr;
    return reportMissing(checker, function, *type, "case <({0} a, {0} b) -> bool", span);
}

struct Chooser {
    std::string_view function;
    std::string_view generic;
};

Chooser chooserFor(Builtin function) {
    if (function == Builtin::Min) return {"min", library::kOrderedMin};
    if (function == Builtin::Max) return {"max", library::kOrderedMax};
    return {"clamp", library::kOrderedClamp};
}

}  // namespace

const Expression* chooseByOrder(Checker& checker, Builtin function, const Type* type, Expressions operands, Span span) {
    const Chooser chooser = chooserFor(function);
    if (const Expression* refused = refuseUnordered(checker, chooser.function, type, span)) return refused;

    requireFloats(checker, type, span);
    for (const Expression*& operand : operands) operand = convert(checker, operand, type);
    if (anyPoisoned(operands)) return checker.nodes().poison(span);
    return callLibrary(checker, chooser.generic, operands, span);
}

const Expression* absoluteByCases(Checker& checker, const Expression* operand, Span span) {
    const Type* type = operand->type;
    if (const Expression* refused = refuseUnordered(checker, "abs", type, span)) return refused;

    const Sub* negation = checker.generics().findOperator(Operator::Negate, type, nullptr, span);
    if (negation == nullptr || negation->results[0].type != type)
        return reportMissing(checker, "abs", *type, "case -({0} a) -> {0}", span);
    if (!takesLiterals(checker, *type))
        return reportMissing(checker, "abs", *type, "case literal(float value) -> {0}", span);

    // The generic compares with 0, which the type must take.
    if (convert(checker, checker.nodes().literal(0, span), type)->isError()) return checker.nodes().poison(span);
    return callLibrary(checker, library::kOrderedAbs, {operand}, span);
}

const Expression* compareCopies(Checker& checker, const Expression* left, const Expression* right, Span span) {
    return callLibrary(checker, library::kOrderedAfter, {left, right}, span);
}

}  // namespace poly8::sema
