// Matches the names of a declaration with its values. `ubyte a, b = 1, 2` gives each name its own value, and
// `ubyte a, b = f()` gives both the one expression. Each name is resolved on its own, so what they share is kept here,
// and a declaration of n names costs O(n log n), not O(n^2).
#pragma once

#include <cstddef>
#include <unordered_map>
#include <unordered_set>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

class DeclaredValues {
public:
    explicit DeclaredValues(Checker& owner) : checker(owner) {}

    // The values as the checker reads them, which may be more than the parser saw: see comparisons_in_lists.hpp.
    const ast::Expressions& of(const ast::Variables& declaration);

    // The value for one of the declaration's names. Null if there is none, or after an error.
    const ast::Expression* ofName(const ast::Variables& declaration, const Symbol& symbol);

    // True only the first time. Of a block's `ubyte a, b = f()`, the name that is resolved first makes the one
    // initializer for all.
    bool claimSharedValue(const ast::Variables& declaration) { return claimed.insert(&declaration).second; }

private:
    Checker& checker;
    std::unordered_map<const ast::Variables*, ast::Expressions> values;
    std::unordered_set<const ast::Variables*> claimed;
};

// Which of the declaration's names the symbol is, from 0.
size_t positionIn(const ast::Variables& declaration, const Symbol& symbol);

}  // namespace poly8::sema
