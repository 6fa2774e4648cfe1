// A case of an overload fits if its signature is the overload's, with one type in every place of the overload's
// variable. That type, which may have variables of its own, is the case's "subject".
//
//     overload equal(T a, T b) -> bool generic(T)
//     case equal(^^U a, ^^U b) -> bool generic(U)      ; fits, with the subject ^^U
//     case equal(ubyte a, word b) -> bool              ; does not
//
// A case of an operator or of `literal` has fixed rules instead of an overload.
#include "specializer/case_rules.hpp"

#include <algorithm>

#include "frontend/program/operators.hpp"

namespace poly8::specializer {
namespace {

using ast::Operator;
using Kind = Pattern::Kind;
using sema::inQuotes;

// Reports the first thing that is wrong with an overload's signature.
bool checkOverload(CheckerServices& checker, const Signature& overload) {
    const ast::Identifier& name = overload.syntax->name;
    const auto refuse = [&](Span span, const char* why) {
        checker.report().error(span, "the overload " + inQuotes(name.text) + why);
        return false;
    };

    // A case is chosen by one type, and says which by what it writes in the variable's place. That may be only a
    // result, as in `overload zero() -> T generic(T)`.
    if (overload.variableCount() != 1 || overload.valueTypes[0])
        return refuse(name.span, " needs exactly one type variable, as in generic(T)");
    const bool usesVariable =
        std::ranges::any_of(overload.parameters, hasVariables) || std::ranges::any_of(overload.results, hasVariables);
    if (!usesVariable) return refuse(name.span, " must use its type variable in a parameter or a result");

    // Requirements are the needs of a body, and an overload has none.
    if (!overload.requirements.empty())
        return refuse(overload.requirements[0].span, " cannot have 'requires'; its cases can");
    return true;
}

bool refuseCase(CheckerServices& checker, const Case& added, const std::string& why) {
    checker.report().error(added.syntax().name.span, "a case for " + inQuotes(added.syntax().name.text) + why);
    return false;
}

// A case's own variables get their types only from matching its subjects, so U could have none in
// `case show(^^T value) generic(T, U)`, nor N in `case show(Queue<T, (N + 1)> value) generic(T, ubyte N)`.
bool checkSubjects(CheckerServices& checker, const Case& added) {
    const std::vector<ast::Identifier>& variables = added.syntax().typeVariables;
    for (size_t variable = 0; variable < variables.size(); variable++) {
        if (std::ranges::any_of(added.subjects, [&](const Pattern& each) { return mentions(each, variable); }))
            continue;
        checker.report().error(variables[variable].span,
                               "no call can give " + inQuotes(variables[variable].text) +
                                   (added.signature.valueTypes[variable] ? " a value" : " a type") +
                                   ", because this is a case for " + spellSubjects(added));
        return false;
    }

    if (std::ranges::none_of(added.subjects, hasFormula)) return true;
    return refuseCase(checker, added, " is chosen by its type, which cannot be calculated; use a plain variable there");
}

// Only a type that the program declares may get operators or literals, so that no case changes what plain Prog8 means.
bool isDistinctOrStruct(const Pattern& pattern) {
    if (!pattern.is(Kind::Concrete)) return pattern.is(Kind::Instance);
    return pattern.type->is(TypeKind::Distinct) || pattern.type->is(TypeKind::Struct);
}

}  // namespace

std::string spellSubjects(const Case& owner) {
    const std::string first = spell(owner.subjects.front(), owner.syntax().typeVariables);
    const std::string last = spell(owner.subjects.back(), owner.syntax().typeVariables);
    return first == last ? first : first + " and " + last;
}

Signature readOverload(CheckerServices& checker, const ast::Sub& overload) {
    Signature signature = readSignature(checker, overload);
    if (!signature.isFaulty) signature.isFaulty = !checkOverload(checker, signature);
    return signature;
}

bool fitToOverload(CheckerServices& checker, Case& added, const Signature& overload) {
    const ast::Sub& syntax = added.syntax();
    const auto refuse = [&](const std::string& why) {
        checker.report()
            .error(syntax.name.span, "this case does not fit " + inQuotes(syntax.name.text) + ": " + why)
            .note(overload.syntax->name.span, "the overload is declared here");
        return false;
    };

    // The first place of the overload's variable sets `subject`, and the others must agree. checkOverload has made sure
    // that there is such a place.
    const Pattern* subject = nullptr;
    const auto fits = [&](const Pattern& general, const Pattern& special) {
        return matchPattern(general, special, subject);
    };
    if (!std::ranges::equal(overload.parameters, added.signature.parameters, fits) ||
        !std::ranges::equal(overload.results, added.signature.results, fits) || subject == nullptr ||
        subject->is(Kind::Sub))
        return refuse("it needs the overload's parameters and results, with one type for every " +
                      std::string(overload.syntax->typeVariables[0].text));

    // A `const ref` takes all that a plain parameter does, so a case may choose between the two.
    for (size_t i = 0; i < overload.parameters.size(); i++) {
        const bool needsRef = overload.passing(i) == ast::Passing::Reference;
        if (needsRef != (added.signature.passing(i) == ast::Passing::Reference))
            return refuse(inQuotes(syntax.parameters[i].name.text) + (needsRef ? " must" : " cannot") +
                          " be a plain 'ref', as in the overload");
    }

    added.subjects = {*subject};
    return checkSubjects(checker, added);
}

// These are the forms:
//
//     case *(Vec a, word b) -> Vec         ; likewise + - / % << >> & | ^, and the result may have any type
//     case -(Vec a) -> Vec
//     case <(Vec a, Vec b) -> bool         ; likewise ==
bool fitToOperator(CheckerServices& checker, Case& added) {
    const Signature& signature = added.signature;
    const Operator op = added.syntax().op;
    const auto refuse = [&](const std::string& why) { return refuseCase(checker, added, why); };

    if (!sema::canHaveCase(op))
        return refuse(
            " is not possible; the operators with cases are + - * / % << >> & | ^, ==, which gives != too, and <, "
            "which gives >, <= and >=");

    // The parser gives `-` as a subtraction, so only the number of parameters shows a negation.
    const std::vector<Pattern>& operands = signature.parameters;
    const bool isNegation = op == Operator::Subtract && operands.size() == 1;
    if (!isNegation && operands.size() != 2) return refuse(" takes two operands");
    added.op = isNegation ? Operator::Negate : op;
    added.subjects = operands;

    if (std::ranges::none_of(operands, isDistinctOrStruct))
        return refuse(" needs a struct, or a distinct type as 'type name = word' declares; the operators of " +
                      spellSubjects(added) + " cannot be changed");
    for (size_t i = 0; i < operands.size(); i++) {
        if (operands[i].is(Kind::Array) || operands[i].is(Kind::Sub)) return refuse(" cannot take an array or a sub");
        if (signature.passing(i) == ast::Passing::Reference)
            return refuse(" cannot change its operands; write 'const ref', or leave the 'ref' out");
    }

    // The checker derives `a >= b` as `not (a < b)`, and `a > b` as `b < a`.
    if (signature.results.size() != 1) return refuse(" returns one value");
    if (op == Operator::Less || op == Operator::Equal) {
        if (operands[0] != operands[1]) return refuse(" takes two operands of one type, not " + spellSubjects(added));
        if (signature.results[0].type != checker.types().boolean()) return refuse(" returns a bool");
    }
    return checkSubjects(checker, added);
}

// case literal(float value) -> hour
bool fitToLiteral(CheckerServices& checker, Case& added) {
    const Signature& signature = added.signature;
    const bool takesFloat = signature.parameters.size() == 1 && signature.passing(0) == ast::Passing::Value &&
                            signature.parameters[0].type == checker.types().real();
    if (!takesFloat || signature.results.size() != 1)
        return refuseCase(checker, added, " has the form 'case literal(float value) -> TYPE'");

    added.subjects = signature.results;
    if (!isDistinctOrStruct(signature.results[0]))
        return refuseCase(
            checker, added,
            " returns a struct, or a distinct type as 'type name = word' declares, not " + spellSubjects(added));
    return checkSubjects(checker, added);
}

}  // namespace poly8::specializer
