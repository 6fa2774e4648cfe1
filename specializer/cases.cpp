// Checks each case, and enters it in the table. A case of an overload must pass two tests:
//
//  1. It fits: its signature is the overload's, with one type in every place of the overload's variable. That type,
//     which may have variables of its own, is the case's "subject".
//
//         overload equal(T a, T b) -> bool generic(T)
//         case equal(^^U a, ^^U b) -> bool generic(U)      ; fits, with the subject ^^U
//         case equal(ubyte a, word b) -> bool              ; does not
//
//  2. It overlaps no earlier case: no type matches both subjects. `^^U` overlaps `^^word`, but not `U[]`.
//
// A case of an operator has fixed rules instead of an overload. All cases are read before the first is looked up, so
// the answer never depends on the order of the program's blocks.
//
// Terms. An "overload" is a signature without a body, and a "case" is its body for one type. A "pattern" is a type that
// may have variables in it. A "distinct" type is one that `type hour = ubyte` declares. "Faulty" means that an error
// has been reported, so that whatever depends on the declaration fails in silence.
#include "specializer/cases.hpp"

#include <algorithm>

#include "frontend/program/operators.hpp"

namespace poly8::specializer {
namespace {

using ast::Operator;
using sema::inQuotes;

// In the error for a missing case, to keep it readable. The rest are only counted.
constexpr size_t kMostListedCases = 24;

// The most cases with type variables that one overload may have; one more is an error. Each is unified with every other
// case, and tried in turn by each lookup, so this keeps both linear in the size of the program.
constexpr size_t kMostGenericCases = 100;

// ---- Messages

// A pattern as a program would write it, with the names that `owner` gives its variables.
std::string spell(const Pattern& pattern, const Case& owner) {
    switch (pattern.kind) {
        case Pattern::Kind::Concrete: return name(*pattern.type);
        case Pattern::Kind::Variable: return std::string(owner.syntax().typeVariables[pattern.variable].text);
        case Pattern::Kind::Array: return spell(pattern.parts[0], owner) + "[]";

        // `str` is read as `^^ubyte`, and is the likelier spelling of it, except behind another `^^`.
        case Pattern::Kind::Pointer: {
            const std::string target = spell(pattern.parts[0], owner);
            if (target == "ubyte") return "str";
            return "^^" + (target == "str" ? "^^ubyte" : target);
        }
        case Pattern::Kind::Instance: break;
    }

    std::string arguments;
    for (const Pattern& part : pattern.parts) arguments += (arguments.empty() ? "" : ", ") + spell(part, owner);
    return std::string(pattern.genericStruct->name) + "<" + arguments + ">";
}

std::string spellSubject(const Case& owner) { return spell(owner.subject, owner); }

void reportOverlap(CheckerServices& checker, const Case& later, const Case& earlier) {
    // The later case is blamed, unless it is the library's and the earlier one is the user's to change.
    const bool blamesEarlier = checker.inLibrary(later.syntax().span) && !checker.inLibrary(earlier.syntax().span);
    const Case& blamed = blamesEarlier ? earlier : later;
    const Case& other = blamesEarlier ? later : earlier;

    const std::string title = inQuotes(blamed.syntax().name.text);
    const std::string blamedType = spellSubject(blamed);
    const std::string otherType = spellSubject(other);
    std::string message;
    if (blamedType == otherType) {
        message = title + " already has a case for " + blamedType;
    } else {
        message =
            "the cases of " + title + " for " + blamedType + " and for " + otherType + " could match the same type";

        // That `^^T` overlaps `str` cannot be seen from their spellings.
        if (blamedType == "str" || otherType == "str") message += ", because a str is a ^^ubyte";
    }

    checker.report()
        .error(blamed.syntax().name.span, std::move(message))
        .note(other.syntax().name.span, "the other case is here");
}

// ---- The rules for one declaration

// Reports the first thing that is wrong with an overload's signature.
bool checkOverload(CheckerServices& checker, const Signature& overload) {
    const ast::Identifier& name = overload.syntax->name;
    const auto refuse = [&](Span span, const char* why) {
        checker.report().error(span, "the overload " + inQuotes(name.text) + why);
        return false;
    };

    // A case is chosen by one type, and says which by what it writes in the variable's place. That may be only a
    // result, as in `overload zero() -> T generic(T)`.
    if (overload.variableCount() != 1) return refuse(name.span, " needs exactly one type variable, as in generic(T)");
    const bool usesVariable =
        std::ranges::any_of(overload.parameters, hasVariables) || std::ranges::any_of(overload.results, hasVariables);
    if (!usesVariable) return refuse(name.span, " must use its type variable in a parameter or a result");

    // Requirements are the needs of a body, and an overload has none.
    if (!overload.requirements.empty())
        return refuse(overload.requirements[0].span, " cannot have 'requires'; its cases can");
    return true;
}

// Sets the case's subject, if it fits the overload. Otherwise reports why not, and returns false.
bool fitToOverload(CheckerServices& checker, Case& added, const Signature& overload) {
    const ast::Sub& syntax = added.syntax();

    // The first place of the overload's variable sets `subject`, and the others must agree. checkOverload has made sure
    // that there is such a place.
    const Pattern* subject = nullptr;
    const auto fits = [&](const Pattern& general, const Pattern& special) {
        return matchPattern(general, special, subject);
    };
    if (!std::ranges::equal(overload.parameters, added.signature.parameters, fits) ||
        !std::ranges::equal(overload.results, added.signature.results, fits)) {
        checker.report()
            .error(syntax.name.span, "this case does not fit " + inQuotes(syntax.name.text) +
                                         ": it needs the overload's parameters and results, with one type for every " +
                                         std::string(overload.syntax->typeVariables[0].text))
            .note(overload.syntax->name.span, "the overload is declared here");
        return false;
    }
    added.subject = *subject;

    // A case's own variables get their types only from matching its subject, so U could have none in
    // `case show(^^T value) generic(T, U)`.
    for (size_t variable = 0; variable < syntax.typeVariables.size(); variable++) {
        if (mentions(added.subject, variable)) continue;
        const ast::Identifier& unused = syntax.typeVariables[variable];
        checker.report().error(unused.span, "no call can give " + inQuotes(unused.text) +
                                                " a type, because this is a case for " + spellSubject(added));
        return false;
    }
    return true;
}

// The same for a case of an operator, which also gets its `op`. These are the forms:
//
//     case +(hour a, hour b) -> hour       ; likewise - * / %, and the result may have any type
//     case -(hour a) -> hour
//     case <(hour a, hour b) -> bool
bool fitToOperator(CheckerServices& checker, Case& added) {
    const ast::Sub& syntax = added.syntax();
    const Signature& signature = added.signature;
    const auto refuse = [&](const std::string& why) {
        checker.report().error(syntax.name.span, "a case for " + inQuotes(syntax.name.text) + why);
        return false;
    };

    if (!sema::canHaveCase(syntax.op))
        return refuse(" is not possible; the operators with cases are + - * / % and <, which gives >, <= and >= too");
    if (signature.variableCount() != 0) return refuse(" cannot be generic");

    // The parser gives `-` as a subtraction, so only the number of parameters shows a negation.
    const std::vector<Pattern>& operands = signature.parameters;
    const bool isNegation = syntax.op == Operator::Subtract && operands.size() == 1;
    const bool isBinary = operands.size() == 2 && operands[0] == operands[1];
    if (!isNegation && !isBinary) return refuse(" takes two operands of one distinct type");
    added.op = isNegation ? Operator::Negate : syntax.op;
    added.subject = operands[0];

    // Only a type such as `type hour = ubyte` may get operators, so that no case changes what plain Prog8 means.
    const bool isDistinct = added.subject.is(Pattern::Kind::Concrete) && added.subject.type->is(TypeKind::Distinct);
    if (!isDistinct)
        return refuse(" needs a distinct type, as 'type name = word' declares; " + spellSubject(added) +
                      " keeps its own operators");

    // The checker derives `a >= b` as `not (a < b)`, which needs a bool.
    if (signature.results.size() != 1) return refuse(" returns one value");
    if (added.op == Operator::Less && signature.results[0].type != checker.types().boolean())
        return refuse(" returns a bool");
    return true;
}

const Case* firstOverlapping(const std::vector<const Case*>& others, const Case& added) {
    for (const Case* other : others)
        if (overlap(added.subject, other->subject)) return other;
    return nullptr;
}

}  // namespace

Signature readOverload(CheckerServices& checker, const ast::Sub& overload) {
    Signature signature = readSignature(checker, overload);
    if (!signature.isFaulty) signature.isFaulty = !checkOverload(checker, signature);
    return signature;
}

// ---- Filling the table

// The signature counts as faulty until it is read, so that a lookup which comes in between skips its empty lists.
void Cases::declare(const ast::Sub& syntax, sema::Block& block) {
    cases.push_back({.block = &block, .signature = {.syntax = &syntax, .isFaulty = true}});
}

void Cases::readPending() {
    while (firstUnread < cases.size()) {
        // Resolving the names in a signature may make the checker look a case up, which comes back here. The index is
        // advanced first, so that the inner call goes on with the next case.
        Case& next = cases[firstUnread];
        firstUnread++;

        // The checker may be anywhere in the program, but the case's names are those of its own block.
        const sema::ScopedContext inBlock = checker.enterBlock(*next.block);
        next.signature = readSignature(checker, next.syntax());

        const bool isOperator = next.syntax().overload.empty();
        const bool isAccepted = isOperator ? addToOperators(next) : addToOverload(next);
        if (!isAccepted) next.signature.isFaulty = true;
    }
}

bool Cases::addToOverload(Case& added) {
    const ast::Sub& syntax = added.syntax();
    added.overload = checker.findSymbol(syntax.overload);
    if (added.overload == nullptr) return false;
    if (!added.overload->is(sema::SymbolKind::Overload)) {
        checker.report().error(syntax.name.span, inQuotes(syntax.name.text) + " is " + describe(*added.overload) +
                                                     ", but only an overload has cases");
        return false;
    }

    // If either signature is faulty, that has been reported, and comparing them would only add a false error. The
    // overload has no signature yet if its own declaration is what led here.
    Family& family = families[added.overload];
    const auto overload = signatures.find(added.overload);
    const bool canCompare = !added.signature.isFaulty && overload != signatures.end() && !overload->second.isFaulty;

    const bool isAccepted = canCompare && fitToOverload(checker, added, overload->second) && addToFamily(family, added);
    if (!isAccepted) family.hasFaultyCase = true;
    return isAccepted;
}

// Refuses a case that overlaps an earlier one, or is one generic case too many.
bool Cases::addToFamily(Family& family, Case& added) {
    const Span span = added.syntax().name.span;

    if (hasVariables(added.subject)) {
        // All further cases are past the limit too, so only the family's first error is reported.
        if (family.generic.size() == kMostGenericCases) {
            if (!family.hasFaultyCase)
                checker.report().error(
                    span, "an overload may have at most " + sema::counted(kMostGenericCases, "generic case"));
            return false;
        }
        if (const Case* other = firstOverlapping(family.all, added)) {
            reportOverlap(checker, added, *other);
            return false;
        }
        family.generic.push_back(&added);
    } else {
        // Two concrete subjects overlap only if they are one type, which a lookup shows. So only the generic cases need
        // unifying with this one, and an overload may have any number of concrete cases.
        const Type* type = substitute(checker, added.subject, {}, span);
        const auto same = family.concrete.find(type);
        const Case* other = same != family.concrete.end() ? same->second : firstOverlapping(family.generic, added);
        if (other != nullptr) {
            reportOverlap(checker, added, *other);
            return false;
        }
        family.concrete[type] = &added;
    }

    family.all.push_back(&added);
    return true;
}

bool Cases::addToOperators(Case& added) {
    if (added.signature.isFaulty || !fitToOperator(checker, added)) return false;

    const auto [entry, isNew] = operators.emplace(std::pair(added.op, added.subject.type), &added);
    if (!isNew) reportOverlap(checker, added, *entry->second);
    return isNew;
}

// ---- Looking cases up

const std::deque<Case>& Cases::all() {
    readPending();
    return cases;
}

const Case* Cases::findOperator(Operator op, const Type* type) {
    readPending();
    const auto found = operators.find({op, type});
    return found != operators.end() ? found->second : nullptr;
}

// No two cases overlap, so the first that matches is the only one.
Choice Cases::find(const sema::Symbol& overload, const Type* type) {
    readPending();
    const Family& family = families[&overload];
    if (const auto found = family.concrete.find(type); found != family.concrete.end()) return {.chosen = found->second};

    Bindings bindings;
    for (const Case* candidate : family.generic) {
        bindings.assign(candidate->signature.variableCount(), nullptr);
        if (match(candidate->subject, type, bindings)) return {.chosen = candidate, .bindings = std::move(bindings)};
    }
    return {};
}

bool Cases::hasErrors(const sema::Symbol& overload) {
    return families[&overload].hasFaultyCase || signatures.at(&overload).isFaulty;
}

std::string Cases::describeMissing(const sema::Symbol& overload, const Type* type) {
    std::string message = "the overload " + inQuotes(overload.name) + " has no case for " + name(*type);
    const std::vector<const Case*>& existing = families[&overload].all;
    if (existing.empty()) return message + ", nor any other";

    message += "; it has cases for ";
    const size_t listed = std::min(existing.size(), kMostListedCases);
    for (size_t i = 0; i < listed; i++) message += (i == 0 ? "" : ", ") + spellSubject(*existing[i]);
    if (listed < existing.size()) message += " and " + std::to_string(existing.size() - listed) + " more";
    return message;
}

}  // namespace poly8::specializer
