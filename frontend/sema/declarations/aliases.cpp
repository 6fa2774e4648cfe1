// An alias is resolved by looking up its path where it is declared. Fields are kept as names, and selected again at
// each use, so an alias for `player.x` follows the pointer `player` wherever that points at the time.
//
// Terms. To *resolve* a symbol is to fill in its type, value or signature from its declaration, which is done on first
// use. `Found` has the symbol that the first `partsUsed` parts of the path name, and in `fields` those that another
// alias has added.
#include "frontend/sema/declarations/aliases.hpp"

#include "frontend/sema/checker.hpp"
#include "frontend/sema/expressions/places.hpp"

namespace poly8::sema {
namespace {

void aliasVariable(Checker& checker, Alias& alias, const Found& found, const ast::Path& path) {
    // Selecting the fields once here reports a wrong one at the alias, and not at each of its uses.
    const bool hasFields = found.partsUsed != path.size() || !found.fields.empty();
    if (hasFields && valueOfName(checker, found, path, spanOf(path))->isError()) return;

    alias.fields = found.fields;
    for (const ast::Identifier& part : std::span(path).subspan(found.partsUsed)) alias.fields.push_back(part.text);

    // Each field adds a level to the tree of every use, and aliases of aliases could pile up more levels than the
    // parser allows. Later stages recurse over the tree, and rely on that limit.
    if (alias.fields.size() > ast::kMaxNesting) {
        checker.report().error(alias.span, "an alias may lead through at most " + counted(ast::kMaxNesting, "field"));
        return;
    }
    alias.target = found.symbol;
}

}  // namespace

void resolveAlias(Checker& checker, Alias& alias) {
    if (!checker.canGoDeeper(alias.span)) return;

    const ast::Path& path = alias.syntax->as<ast::Alias>().target;
    const Found found = checker.names().find(path);
    alias.builtin = found.builtin;
    if (found.symbol == nullptr) return;

    // Only a variable or constant data can have fields. For anything else, `findSymbol` reports the parts that are left
    // over.
    if (namesPlace(*found.symbol))
        aliasVariable(checker, alias, found, path);
    else
        alias.target = checker.names().findSymbol(path);
}

}  // namespace poly8::sema
