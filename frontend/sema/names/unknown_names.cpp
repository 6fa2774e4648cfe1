// A known cause, such as a missing import, is named if there is one. Otherwise the names that would have been valid at
// that place are searched for the nearest.
//
// Terms. A `Suggestion` keeps the nearest of the candidates that it is shown. After many errors none is wanted, since
// each search looks at every name in sight. The context's *subject* is the symbol that is being checked.
#include "frontend/sema/names/unknown_names.hpp"

#include <algorithm>

#include "frontend/sema/builtins/builtins.hpp"
#include "frontend/sema/checker.hpp"
#include "stdlib/names.hpp"

namespace poly8::sema {
namespace {

constexpr std::string_view kBasicTypeNames[] = {"bool", "ubyte", "byte",  "uword", "word",
                                                "long", "ulong", "float", "str",   "pointer"};

// For `txt.print` without `%import textio`. Empty if the name is no well-known block of the library.
std::string hintForMissingBlock(std::string_view block) {
    for (const library::CommonImport& known : library::kCommonImports)
        if (known.block == block) return "; add '%import " + std::string(known.module) + "'";
    return "";
}

// The candidates come in the order in which a name is looked up.
std::string hintForMisspelling(Checker& checker, PathView path) {
    Suggestion suggestion = checker.report().suggestionFor(path[0].text);
    if (!suggestion.isWanted()) return "";

    for (const Scope* scope = checker.context().scope; scope != nullptr; scope = scope->parent)
        suggestion.considerMembers(*scope, [](const Symbol&) { return true; });
    // A builtin function cannot start a dotted name.
    if (path.size() == 1) suggestBuiltins(suggestion);
    for (const Block* block : checker.blocks) suggestion.consider(block->name);
    return suggestion.text();
}

// A block's variable is the one declaration that no `generic(...)` can reach.
bool couldHaveTypeVariables(const Symbol* subject) {
    if (subject == nullptr) return false;
    return !subject->is(SymbolKind::Variable) || subject->parent->is(SymbolKind::Sub);
}

}  // namespace

void reportUnknownName(Checker& checker, PathView path) {
    const ast::Identifier& name = path[0];
    std::string hint = path.size() > 1 ? hintForMissingBlock(name.text) : "";
    if (hint.empty()) hint = hintForMisspelling(checker, path);
    if (std::ranges::any_of(name.text, [](char byte) { return (byte & 0x80) != 0; }))
        hint = " (an accented letter that is saved as one character differs from the same letter saved as two)" + hint;
    checker.report().error(name.span, "unknown name " + inQuotes(name.text) + hint);
}

void reportMissingMember(Checker& checker, const Scope& scope, const ast::Identifier& name) {
    Suggestion suggestion = checker.report().suggestionFor(name.text);
    suggestion.considerMembers(scope, [](const Symbol& member) { return !member.isPrivate; });
    checker.report().error(name.span,
                           inQuotes(qualifiedName(scope)) + " has no " + inQuotes(name.text) + suggestion.text());
}

void reportUnknownType(Checker& checker, const ast::Identifier& name) {
    if (name.text == "ref") {
        checker.report().error(name.span,
                               "a ref needs a type, as in 'ref ubyte count'; only a loop's may leave it out");
        return;
    }

    const auto couldBeType = [](const Symbol& member) {
        return !member.is(SymbolKind::Variable) && !member.is(SymbolKind::Sub);
    };
    Suggestion suggestion = checker.report().suggestionFor(name.text);
    for (const Scope* scope = checker.context().scope; scope != nullptr; scope = scope->parent)
        suggestion.considerMembers(*scope, couldBeType);
    for (const std::string_view basic : kBasicTypeNames) suggestion.consider(basic);

    // With no near name, the likeliest cause is `sub f(T x)` without its `generic(T)`.
    std::string hint = suggestion.text();
    if (hint.empty() && couldHaveTypeVariables(checker.context().subject))
        hint = "; if it is a type variable, list it in generic(...)";
    checker.report().error(name.span, "unknown type " + inQuotes(name.text) + hint);
}

}  // namespace poly8::sema
