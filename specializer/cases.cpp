#include "specializer/cases.hpp"

#include <algorithm>

#include "frontend/program/operators.hpp"

namespace poly8::specializer {
namespace {

using ast::Operator;
using sema::inQuotes;

constexpr size_t kMostListedCases = 24;
constexpr size_t kMostGenericCases = 100;  // of one overload, since each is compared with every other case

// As a program would write it.
std::string spell(const Pattern& pattern, const Case& owner) {
    switch (pattern.kind) {
        case Pattern::Kind::Concrete: return name(*pattern.type);
        case Pattern::Kind::Variable: return std::string(owner.syntax().typeVariables[pattern.variable].text);
        case Pattern::Kind::Array: return spell(pattern.parts[0], owner) + "[]";
        case Pattern::Kind::Pointer: {
            const std::string target = spell(pattern.parts[0], owner);
            return target == "ubyte" ? "str" : "^^" + (target == "str" ? "^^ubyte" : target);
        }
        case Pattern::Kind::Instance: break;
    }
    std::string text(pattern.genericStruct->name);
    for (const Pattern& part : pattern.parts) text += (&part == pattern.parts.data() ? "<" : ", ") + spell(part, owner);
    return text + ">";
}

void reportOverlap(CheckerServices& checker, const Case& one, const Case& other) {
    const bool isSwapped = checker.inLibrary(one.syntax().span) && !checker.inLibrary(other.syntax().span);
    const Case& blamed = isSwapped ? other : one;
    const Case& earlier = isSwapped ? one : other;
    const std::string mine = spell(blamed.subject, blamed);
    const std::string theirs = spell(earlier.subject, earlier);
    const std::string title = inQuotes(blamed.syntax().name.text);
    std::string message =
        mine == theirs ? title + " already has a case for " + mine
                       : "the cases of " + title + " for " + mine + " and for " + theirs + " could match the same type";
    if (mine != theirs && (mine == "str" || theirs == "str")) message += ", because a str is a ^^ubyte";
    checker.report()
        .error(blamed.syntax().name.span, std::move(message))
        .note(earlier.syntax().name.span, "the other case is here");
}

}  // namespace

Signature readShape(CheckerServices& checker, const ast::Sub& overload) {
    Signature shape = readSignature(checker, overload);
    if (shape.isFaulty) return shape;
    const std::string title = "the overload " + inQuotes(overload.name.text);
    shape.isFaulty = true;
    if (shape.variableCount() != 1)
        checker.report().error(overload.name.span, title + " needs exactly one type variable, as in generic(T)");
    else if (std::ranges::none_of(shape.parameters, hasVariables) && std::ranges::none_of(shape.results, hasVariables))
        checker.report().error(overload.name.span, title + " must use its type variable in a parameter or a result");
    else if (!shape.requirements.empty())
        checker.report().error(shape.requirements[0].span, title + " cannot have 'requires'; its cases can");
    else
        shape.isFaulty = false;
    return shape;
}

void Cases::declare(const ast::Sub& syntax, sema::Block& block) {
    cases.push_back({.block = &block, .signature = {.syntax = &syntax, .isFaulty = true}});
}

const std::deque<Case>& Cases::all() {
    while (admitted < cases.size()) {
        Case& next = cases[admitted++];
        const sema::ScopedContext inBlock = checker.enterBlock(*next.block);
        next.signature = readSignature(checker, next.syntax());
        if (!(next.syntax().overload.empty() ? admitOperator(next) : admit(next))) next.signature.isFaulty = true;
    }
    return cases;
}

bool Cases::admit(Case& added) {
    const ast::Sub& syntax = added.syntax();
    added.overload = checker.findSymbol(syntax.overload);
    if (added.overload == nullptr) return false;
    if (!added.overload->is(sema::SymbolKind::Overload)) {
        checker.report().error(syntax.name.span, inQuotes(syntax.name.text) + " is " + describe(*added.overload) +
                                                     ", but only an overload has cases");
        return false;
    }
    Family& family = families[added.overload];
    const auto shape = signatures.find(added.overload);
    if (added.signature.isFaulty || shape == signatures.end() || shape->second.isFaulty ||
        !fitsShape(added, shape->second)) {
        family.hasFaultyCase = true;
        return false;
    }
    const Type* concrete =
        hasVariables(added.subject) ? nullptr : substitute(checker, added.subject, {}, syntax.name.span);
    if (concrete == nullptr && family.generative.size() == kMostGenericCases) {
        if (!std::exchange(family.hasFaultyCase, true))
            checker.report().error(syntax.name.span,
                                   "an overload may have at most " + sema::counted(kMostGenericCases, "generic case"));
        return false;
    }
    if (const Case* other = findOverlap(family, added, concrete)) {
        reportOverlap(checker, added, *other);
        family.hasFaultyCase = true;
        return false;
    }
    family.all.push_back(&added);
    if (concrete != nullptr)
        family.concrete[concrete] = &added;
    else
        family.generative.push_back(&added);
    return true;
}

bool Cases::fitsShape(Case& added, const Signature& shape) {
    const ast::Sub& syntax = added.syntax();
    const Pattern* subject = nullptr;
    const auto fills = [&](const Pattern& general, const Pattern& special) {
        return fillsShape(general, special, subject);
    };
    if (!std::ranges::equal(shape.parameters, added.signature.parameters, fills) ||
        !std::ranges::equal(shape.results, added.signature.results, fills)) {
        checker.report()
            .error(syntax.name.span, "this case does not fit " + inQuotes(syntax.name.text) +
                                         ": it needs the overload's parameters and results, with one type for every " +
                                         std::string(shape.syntax->typeVariables[0].text))
            .note(shape.syntax->name.span, "the overload is declared here");
        return false;
    }
    added.subject = *subject;
    for (size_t i = 0; i < syntax.typeVariables.size(); i++) {
        if (mentions(added.subject, i)) continue;
        checker.report().error(syntax.typeVariables[i].span,
                               "no call can give " + inQuotes(syntax.typeVariables[i].text) +
                                   " a type, because this is a case for " + spell(added.subject, added));
        return false;
    }
    return true;
}

const Case* Cases::findOverlap(const Family& family, const Case& added, const Type* concrete) const {
    if (const auto same = family.concrete.find(concrete); same != family.concrete.end()) return same->second;
    for (const Case* other : concrete != nullptr ? family.generative : family.all)
        if (overlap(added.subject, other->subject)) return other;
    return nullptr;
}

bool Cases::admitOperator(Case& added) {
    const ast::Sub& syntax = added.syntax();
    const Signature& signature = added.signature;
    if (signature.isFaulty) return false;
    const std::string title = "a case for " + inQuotes(syntax.name.text);
    const auto refuse = [&](const std::string& why) {
        checker.report().error(syntax.name.span, title + why);
        return false;
    };
    if (!sema::canHaveCase(syntax.op))
        return refuse(" is not possible; the operators with cases are + - * / % and <, which gives >, <= and >= too");
    if (signature.variableCount() != 0) return refuse(" cannot be generic");
    added.op = syntax.op == Operator::Subtract && signature.parameters.size() == 1 ? Operator::Negate : syntax.op;
    if (added.op != Operator::Negate &&
        (signature.parameters.size() != 2 || signature.parameters[0] != signature.parameters[1]))
        return refuse(" takes two operands of one distinct type");
    added.subject = signature.parameters[0];
    const Type* type = added.subject.type;
    if (type == nullptr || !type->is(TypeKind::Distinct))
        return refuse(" needs a distinct type, as 'type name = word' declares; " + spell(added.subject, added) +
                      " keeps its own operators");
    if (signature.results.size() != 1) return refuse(" returns one value");
    if (added.op == Operator::Less && signature.results[0].type != checker.types().boolean())
        return refuse(" returns a bool");
    const auto [entry, isNew] = operators.emplace(std::pair(added.op, type), &added);
    if (!isNew) reportOverlap(checker, added, *entry->second);
    return isNew;
}

const Case* Cases::findOperator(Operator op, const Type* type) {
    all();
    const auto found = operators.find({op, type});
    return found != operators.end() ? found->second : nullptr;
}

Choice Cases::find(const sema::Symbol& overload, const Type* type) {
    all();
    const Family& family = families[&overload];
    Choice choice;
    if (const auto found = family.concrete.find(type); found != family.concrete.end()) choice.chosen = found->second;
    for (auto each = family.generative.begin(); choice.chosen == nullptr && each != family.generative.end(); ++each) {
        choice.bindings.assign((*each)->signature.variableCount(), nullptr);
        if (match((*each)->subject, type, choice.bindings)) choice.chosen = *each;
    }
    return choice;
}

Choice Cases::choose(sema::Symbol& overload, const Type* type, Span call) {
    const Choice choice = find(overload, type);
    if (choice.chosen == nullptr) {
        if (!families[&overload].hasFaultyCase && !signatures.at(&overload).isFaulty)
            reportMissing(overload, type, call);
        return {};
    }
    if (!met.emplace(&overload, type).second || meetsRequirements(choice.chosen->signature, choice.bindings, call))
        return choice;
    met.erase({&overload, type});
    return {};
}

bool Cases::meetsRequirements(const Signature& signature, const Bindings& bindings, Span call) {
    for (const Requirement& requirement : signature.requirements) {
        const Type* type = substitute(checker, requirement.type, bindings, call);
        if (type->isError()) return false;
        if (met.contains({requirement.overload, type})) continue;
        const Note step{requirement.span, inQuotes(signature.syntax->name.text) + " requires this, with " +
                                              describeBindings(signature.syntax->typeVariables, bindings)};

        requiredBy.push_back(&step);
        const Growth outer = std::exchange(growth, growth.after({type}));
        const bool holds = meets(requirement, type, call);
        growth = outer;
        requiredBy.pop_back();
        if (!holds) return false;
    }
    return true;
}

bool Cases::meets(const Requirement& requirement, const Type* type, Span call) {
    std::string excess;
    if (growth.steps > kDeepestGrowth)
        excess = "keep making new types; the chain stops at depth " + std::to_string(kDeepestGrowth);
    else if (met.size() > kMostSpecializations)
        excess = "take the program past the limit of " + sema::counted(kMostSpecializations, "specialization");
    else
        return choose(*requirement.overload, type, call).chosen != nullptr;

    addRequirements(checker.report().error(call, "the requirements of this call " + excess));
    return false;
}

// They come before the notes about the call's own callers.
void Cases::addRequirements(Diagnostic& error) const {
    const std::vector<Note> callers = std::exchange(error.notes, {});
    addChain(error, {requiredBy.rbegin(), requiredBy.rend()});
    error.notes.insert(error.notes.end(), callers.begin(), callers.end());
}

void Cases::reportMissing(const sema::Symbol& overload, const Type* type, Span call) {
    const std::vector<const Case*>& existing = families[&overload].all;
    std::string list;
    for (size_t i = 0; i < std::min(existing.size(), kMostListedCases); i++)
        list += (i == 0 ? "" : ", ") + spell(existing[i]->subject, *existing[i]);
    if (existing.size() > kMostListedCases)
        list += " and " + std::to_string(existing.size() - kMostListedCases) + " more";
    Diagnostic& error =
        checker.report().error(call, "the overload " + inQuotes(overload.name) + " has no case for " + name(*type) +
                                         (existing.empty() ? ", nor any other" : "; it has cases for " + list));
    addRequirements(error);
}

}  // namespace poly8::specializer
