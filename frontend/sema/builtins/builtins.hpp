// The builtin functions, such as `len`, `min` and `peekw`. They have no symbols or signatures: most take several types,
// and some take a place or a type for an argument, so each is checked by a rule of its own.
#pragma once

#include <string_view>

#include "frontend/program/tree.hpp"
#include "frontend/sema/wording.hpp"

namespace poly8::sema {

class Checker;

bool isBuiltin(std::string_view name);

// Shows the suggestion all their names.
void suggestBuiltins(Suggestion& suggestion);

// `name` is that of a builtin function, and `arguments` are those of the call `written`. The result is folded where the
// function allows it, and may be open (see open_values.hpp).
const Expression* checkBuiltinCall(Checker& checker, std::string_view name, const ast::Expression& written,
                                   const ast::Expressions& arguments);

// `poke(address, value)` is an assignment in the form of a call. Its check must give an expression, so it gives a
// Binary with the operator None, of the place and the value, and the call's statement turns that into an Assignment.
inline bool isPoke(const Expression& call) { return call.is(ExpressionKind::Binary) && call.op == Operator::None; }

}  // namespace poly8::sema
