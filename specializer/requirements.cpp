// A case may have requirements of its own, so checking one is a depth-first proof, like the resolution of type classes:
//
//     case show(U[] values) generic(U) requires(show(U))       ; show(word[]) holds if show(word) does
//
// Cases never overlap, so each goal has one case to try, and there is no backtracking. A goal that is met again within
// its own proof is taken to hold (the proof is coinductive): that is only a case that calls itself, perhaps through
// others. A proof whose types grow instead never meets a goal twice, and is stopped by the limits of chains.hpp.
//
// A "case" is the body of an overload for one type, and a "goal" is an overload with a type for which it needs one.
// `holding` has the goals that are proved or being proved. One that was proved on the assumption of a goal that then
// fails stays in it, which does no harm, since the program has an error by then.
#include "specializer/requirements.hpp"

#include <string>

namespace poly8::specializer {

bool Requirements::areMet(const Signature& signature, const Bindings& bindings, Span call) {
    for (const Requirement& requirement : signature.requirements) {
        const Type* type = substitute(checker, requirement.type, bindings, call);
        if (type->isError()) return false;
        if (holding.contains({requirement.overload, type})) continue;

        // For as long as this requirement is being proved, it is a link of the chain that an error shows.
        const Note link{requirement.span, sema::inQuotes(signature.syntax->name.text) + " requires this, with " +
                                              describeBindings(signature.syntax->typeVariables, bindings)};
        const Growth outerGrowth = growth;
        chain.push_back(&link);
        growth = outerGrowth.after({{.type = type}});

        const bool holds = checkLimits(call) && chooseCase(*requirement.overload, type, call).chosen != nullptr;

        growth = outerGrowth;
        chain.pop_back();
        if (!holds) return false;
    }
    return true;
}

Choice Requirements::chooseCase(const sema::Symbol& overload, const Type* type, Span call) {
    Choice choice = cases.find(overload, type);
    if (choice.chosen == nullptr) {
        // The case may be missing only because its declaration was refused, which has been reported.
        if (!cases.hasErrors(overload)) report(call, cases.describeMissing(overload, type));
        return {};
    }

    // The goal is entered before its proof, which is what ends a cycle.
    const Goal goal{&overload, type};
    const bool isNew = holding.insert(goal).second;
    if (!isNew || areMet(choice.chosen->signature, choice.bindings, call)) return choice;

    // A failure is not remembered, so that the next call with this type gets an error on its own line.
    holding.erase(goal);
    return {};
}

// False, with an error, if the proof may go no deeper.
bool Requirements::checkLimits(Span call) {
    // Each goal stands for a case that would be specialized, so the limit on specializations serves for goals too.
    std::string excess;
    if (growth.steps > kDeepestGrowth)
        excess = "keep making new types; the chain stops at depth " + std::to_string(kDeepestGrowth);
    else if (holding.size() > kMostSpecializations)
        excess = "take the program past the limit of " + sema::counted(kMostSpecializations, "specialization");
    if (excess.empty()) return true;

    report(call, "the requirements of this call " + excess);
    return false;
}

// An error's notes run from the inside out. If the call is in a specialization, the reporter has already added notes
// on that one's callers, so the chain of requirements goes before them.
void Requirements::report(Span call, std::string message) {
    Diagnostic& error = checker.report().error(call, std::move(message));
    const std::vector<Note> callers = std::exchange(error.notes, {});
    addChain(error, {chain.rbegin(), chain.rend()});
    error.notes.insert(error.notes.end(), callers.begin(), callers.end());
}

}  // namespace poly8::specializer
