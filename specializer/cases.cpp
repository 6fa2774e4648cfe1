// Checks each case, and enters it in the table. A case must fit its overload or operator (case_rules.hpp), and overlap
// no earlier case: no type may match both subjects. `^^U` overlaps `^^word`, but not `U[]`.
//
// All cases are read before the first is looked up, so the answer never depends on the order of the program's blocks.
//
// Terms. An "overload" is a signature without a body, and a "case" is its body for one type. A "pattern" is a type that
// may have variables in it. A "distinct" type is one that `type hour = ubyte` declares. "Faulty" means that an error
// has been reported, so that whatever depends on the declaration fails in silence.
#include "specializer/cases.hpp"

#include <algorithm>

#include "specializer/case_rules.hpp"

namespace poly8::specializer {
namespace {

using ast::Operator;
using sema::inQuotes;

// In the error for a missing case, to keep it readable. The rest are only counted.
constexpr size_t kMostListedCases = 24;

// The most cases with type variables that one overload may have; one more is an error. Each is unified with every other
// case, and tried in turn by each lookup, so this keeps both linear in the size of the program.
constexpr size_t kMostGenericCases = 100;

void reportOverlap(CheckerServices& checker, const Case& later, const Case& earlier) {
    // The later case is blamed, unless it is the library's and the earlier one is the user's to change.
    const bool blamesEarlier = checker.inLibrary(later.syntax().span) && !checker.inLibrary(earlier.syntax().span);
    const Case& blamed = blamesEarlier ? earlier : later;
    const Case& other = blamesEarlier ? later : earlier;

    const std::string title = inQuotes(blamed.syntax().name.text);
    const std::string blamedType = spellSubjects(blamed);
    const std::string otherType = spellSubjects(other);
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

// The operator that a fall-back gives way to, or None if the case is no fall-back.
Operator operatorOfFallBack(CheckerServices& checker, const Case& added) {
    if (!added.subjects[0].is(Pattern::Kind::Variable) || !checker.inLibrary(added.syntax().span))
        return Operator::None;

    checker.parseBody(added.syntax());
    const ast::Statements& body = added.syntax().body;
    if (body.size() != 1 || body[0]->kind != ast::StatementKind::Return) return Operator::None;
    const ast::Expressions& values = body[0]->as<ast::Return>().values;
    return values.size() == 1 && values[0]->kind == ast::ExpressionKind::Binary ? values[0]->op : Operator::None;
}

// `ubyte` for the enum `Suit`, and `ubyte[]` for `Suit[]`. Null for any other type.
const Type* asIntegers(sema::Types& types, const Type* type) {
    if (type->is(TypeKind::Enum)) return type->base();
    const bool hasEnums = type->is(TypeKind::Slice) && type->element->is(TypeKind::Enum);
    return hasEnums ? types.slice(type->element->base()) : nullptr;
}

// A program's own overload `literal` goes first.
bool implementsLiteral(CheckerServices& checker, const ast::Sub& syntax) {
    if (syntax.overload.size() != 1 || syntax.overload[0].text != "literal") return false;
    const sema::Symbol* own = checker.peek(syntax.overload);
    return own == nullptr || !own->is(sema::SymbolKind::Overload) || checker.inLibrary(syntax.span);
}

const Case* firstOverlapping(const std::vector<const Case*>& others, const Case& added) {
    for (const Case* other : others)
        if (overlap(added.subjects, other->subjects)) return other;
    return nullptr;
}

}  // namespace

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

        bool isAccepted = false;
        const bool isOperator = next.syntax().overload.empty();
        if (!isOperator && !implementsLiteral(checker, next.syntax())) {
            isAccepted = addToOverload(next);
        } else if (!next.signature.isFaulty) {
            const bool fits = isOperator ? fitToOperator(checker, next) : fitToLiteral(checker, next);
            isAccepted = fits && addToFamily(operators[next.op], next);
        }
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

    if (added.overload != nullptr && operatorOfFallBack(checker, added) != Operator::None) {
        family.fallBack = &added;
        return true;
    }

    if (added.signature.variableCount() != 0) {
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
        const Subjects types{substitute(checker, added.subjects[0], {}, span),
                             added.subjects.size() > 1 ? substitute(checker, added.subjects[1], {}, span) : nullptr};
        if (types.first->isError() || (types.second != nullptr && types.second->isError())) return false;

        const auto same = family.concrete.find(types);
        const Case* other = same != family.concrete.end() ? same->second : firstOverlapping(family.generic, added);
        if (other != nullptr) {
            reportOverlap(checker, added, *other);
            return false;
        }
        family.concrete[types] = &added;
    }

    family.all.push_back(&added);
    return true;
}

// ---- Looking cases up

const std::deque<Case>& Cases::all() {
    readPending();
    return cases;
}

// No two cases overlap, so the first that matches is the only one.
Choice Cases::Family::find(Subjects subjects) const {
    if (const auto found = concrete.find(subjects); found != concrete.end())
        return {.chosen = found->second, .subjects = subjects};

    Bindings bindings;
    for (const Case* candidate : generic) {
        bindings.assign(candidate->signature.variableCount(), {});
        if (match(candidate->subjects[0], subjects.first, bindings) &&
            (subjects.second == nullptr || match(candidate->subjects[1], subjects.second, bindings)))
            return {.chosen = candidate, .bindings = std::move(bindings), .subjects = subjects};
    }
    return {};
}

Choice Cases::find(const sema::Symbol& overload, const Type* type) {
    readPending();
    const Family& family = families[&overload];
    if (Choice own = family.find({type, nullptr}); own.chosen != nullptr) return own;
    if (const Type* integers = asIntegers(checker.types(), type)) return family.find({integers, nullptr});

    if (family.fallBack == nullptr || !hasOperator(operatorOfFallBack(checker, *family.fallBack), type)) return {};
    return {.chosen = family.fallBack, .bindings = {{.type = type}}, .subjects = {type, nullptr}};
}

// Only for a comparison. The library has a case of its own for each basic type.
bool Cases::hasOperator(Operator op, const Type* type) {
    if (type->is(TypeKind::Pointer)) return true;
    if (op == Operator::Equal) return type->is(TypeKind::Distinct) || type->is(TypeKind::Struct);
    return findOperator(op, {type, type}).chosen != nullptr;
}

Choice Cases::findOperator(Operator op, Subjects operands) {
    readPending();
    return operators[op].find(operands);
}

// A generic case counts only if `type` gives all its variables, as it does in `case *(Vec<T> a, T b) generic(T)`.
std::vector<const Type*> Cases::operandsBeside(Operator op, const Type* type, sema::OperandSide side) {
    readPending();
    const size_t own = side == sema::OperandSide::Left ? 0 : 1;

    std::vector<const Type*> others;
    for (const Case* each : operators[op].all) {
        Bindings bindings(each->signature.variableCount());
        if (each->subjects.size() != 2 || !match(each->subjects[own], type, bindings)) continue;
        if (std::ranges::count(bindings, Binding{}) != 0) continue;
        others.push_back(substitute(checker, each->subjects[1 - own], bindings, each->syntax().name.span));
    }
    return others;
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
    for (size_t i = 0; i < listed; i++) message += (i == 0 ? "" : ", ") + spellSubjects(*existing[i]);
    if (listed < existing.size()) message += " and " + std::to_string(existing.size() - listed) + " more";

    const Case* fallBack = families[&overload].fallBack;
    if (fallBack != nullptr && (type->is(TypeKind::Distinct) || type->is(TypeKind::Struct)))
        message += "; write one for " + name(*type) + ", or a case of " +
                   inQuotes(sema::spelling(operatorOfFallBack(checker, *fallBack)));
    return message;
}

}  // namespace poly8::specializer
