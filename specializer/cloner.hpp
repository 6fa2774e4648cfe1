// Copies a generic's syntax tree with concrete types in place of its type variables. The copy is an ordinary
// declaration, and shares with the original every expression that mentions no variable. It is reentrant, as are the
// subs nested in it.
#pragma once

#include <string_view>
#include <vector>

#include "specializer/pattern.hpp"
#include "support/arena.hpp"

namespace poly8::specializer {

// Each adds the number of nodes in the generic to `size`.
ast::Sub* clone(const ast::Sub& generic, const Bindings& bindings, Arena& arena, size_t& size);
ast::Struct* clone(const ast::Struct& generic, const Bindings& bindings, Arena& arena, size_t& size);

// `f<a, b>(c)`, which is two comparisons unless `f` is a generic.
struct SupposedCall {
    ast::Path callee;
    std::vector<const ast::TypeName*> types;  // as in Mentions
};

struct Mentions {
    std::vector<const ast::TypeName*> types;  // those with a name that the generic does not declare
    std::vector<SupposedCall> supposedCalls;
    std::vector<std::string_view> words;  // every part of every name in an expression or an alias
    std::vector<Span> assembly;
};

Mentions mentionsIn(const ast::Statement& generic, Arena& arena);

}  // namespace poly8::specializer
