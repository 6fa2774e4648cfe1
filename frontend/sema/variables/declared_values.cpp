// A symbol is matched with its name by its position in the source, since a faulty declaration may repeat a name.
#include "frontend/sema/variables/declared_values.hpp"

#include <algorithm>

#include "frontend/sema/checker.hpp"
#include "frontend/sema/expressions/comparisons_in_lists.hpp"

namespace poly8::sema {

// Reading the list may resolve another name of this declaration, and so come back here. That may rehash `values`, so no
// iterator is held meanwhile.
const ast::Expressions& DeclaredValues::of(const ast::Variables& declaration) {
    if (!values.contains(&declaration)) values.emplace(&declaration, listItems(checker, declaration.values));
    return values.at(&declaration);
}

const ast::Expression* DeclaredValues::ofName(const ast::Variables& declaration, const Symbol& symbol) {
    const ast::Expressions& all = of(declaration);
    if (all.empty()) return nullptr;
    if (all.size() == 1) return all[0];
    if (all.size() == declaration.names.size()) return all[positionIn(declaration, symbol)];

    checker.report().error(declaration.span,
                           counted(declaration.names.size(), "name") + " cannot take " + counted(all.size(), "value"));
    return nullptr;
}

// The names are in source order, so bisection finds one.
size_t positionIn(const ast::Variables& declaration, const Symbol& symbol) {
    const auto start = [](const ast::Identifier& name) { return name.span.begin; };
    return std::ranges::lower_bound(declaration.names, symbol.span.begin, {}, start) - declaration.names.begin();
}

}  // namespace poly8::sema
