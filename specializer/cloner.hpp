// Copies a generic's syntax tree with concrete types in place of its type variables. The copy is an ordinary
// declaration, and shares with the original every expression that mentions no variable.
#pragma once

#include <string_view>
#include <unordered_set>
#include <vector>

#include "frontend/base/arena.hpp"
#include "specializer/pattern.hpp"

namespace poly8::specializer {

// Each adds the number of nodes in the generic to `size`.
ast::Sub* clone(const ast::Sub& generic, const Bindings& bindings, Arena& arena, size_t& size);
ast::Struct* clone(const ast::Struct& generic, const Bindings& bindings, Arena& arena, size_t& size);

struct Mentions {
    std::vector<const ast::TypeName*> types;        // those with a name that is no type variable
    std::unordered_set<std::string_view> declared;  // names that the generic itself may give to types
    std::vector<std::string_view> words;            // every part of every name in an expression or an alias
    std::vector<Span> assembly;
};

Mentions mentionsIn(const ast::Statement& generic, Arena& arena);

}  // namespace poly8::specializer
