// Looks up the type names that a generic mentions, and tells the checker of its other names. Those are passed as bare
// words, unresolved, because what `value.next` refers to depends on types that are not known yet.
//
// A generic's body is checked only once it is specialized. Without this, a misspelled type in one that nothing calls
// would pass, and whatever only that generic uses would be warned of as unused.
#include "specializer/mentions.hpp"

#include <span>

#include "specializer/cloner.hpp"

namespace poly8::specializer {
namespace {

using sema::CheckerServices;
using sema::SymbolKind;

bool takesTypeArguments(CheckerServices& checker, const ast::Path& callee) {
    const sema::Symbol* symbol = checker.peek(callee);
    return symbol != nullptr && (symbol->is(SymbolKind::GenericSub) || symbol->is(SymbolKind::Overload));
}

// Within the generic `main.put`, the full name `main.put.Entry` stands for a struct of the current specialization.
// There is none yet, so such a name cannot be looked up. A full name starts with a block, so the shortest part of it
// that can name a sub has two words.
bool leadsThroughGeneric(CheckerServices& checker, const ast::Path& path) {
    for (size_t length = 2; length < path.size(); length++) {
        const sema::Symbol* scope = checker.peek(std::span(path).first(length));
        if (scope != nullptr && scope->is(SymbolKind::GenericSub)) return true;
    }
    return false;
}

}  // namespace

bool checkMentions(CheckerServices& checker, const ast::Statement& generic) {
    // The library gets no warnings, and its bodies are not even parsed until they are needed.
    if (checker.inLibrary(generic.span)) return true;

    const Mentions mentions = mentionsIn(generic, checker.arena());
    for (const std::string_view word : mentions.words) checker.mentionName(word);
    for (const Span assembly : mentions.assembly) checker.mentionNamesIn(assembly);

    std::vector<const ast::TypeName*> types = mentions.types;

    // In `f(a < b, c > (d))`, `b` and `c` are types only if `a` is a generic.
    for (const AmbiguousCall& call : mentions.ambiguousCalls)
        if (takesTypeArguments(checker, call.callee)) types.insert(types.end(), call.types.begin(), call.types.end());

    for (const ast::Identifier& name : mentions.redeclared)
        checker.report().error(name.span,
                               "the sub declares " + sema::inQuotes(name.text) + " again; rename one of them");

    // The lookup reports an unknown name. All are looked up, so that each gets its error.
    bool isSound = mentions.redeclared.empty();
    for (const ast::TypeName* type : types) {
        if (checker.namesBuiltinType(*type) || leadsThroughGeneric(checker, type->name)) continue;
        if (checker.findTypeSymbol(*type) == nullptr) isSound = false;
    }
    return isSound;
}

}  // namespace poly8::specializer
