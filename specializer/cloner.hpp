// Copies a generic's syntax tree with concrete types, constants and subs in place of its variables. The copy is an
// ordinary declaration, which the checker takes like any other. It shares with the original every node that needs no
// change.
#pragma once

#include "specializer/mentions.hpp"
#include "specializer/pattern.hpp"
#include "support/arena.hpp"

namespace poly8::specializer {

// `bindings` has a type or a constant for each variable, and `subNumbers` a number for each sub parameter, which the
// copy still lists. Each adds the generic's size in syntax nodes to `size`. The copy of a sub or a case is a plain sub.
// It is reentrant, as are the subs nested in it.
ast::Sub* clone(const ast::Sub& generic, const Bindings& bindings, std::span<const uint32_t> subNumbers, Arena& arena,
                size_t& size);
ast::Struct* clone(const ast::Struct& generic, const Bindings& bindings, Arena& arena, size_t& size);
const ast::Expression* clone(const Formula& formula, const Bindings& bindings, Arena& arena);

// `generic` is a sub or a struct.
Mentions mentionsIn(const ast::Statement& generic, Arena& arena);

}  // namespace poly8::specializer
