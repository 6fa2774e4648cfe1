// The one ambiguity that generics add to Prog8's grammar. `f(a < b, c > (d))` may have two arguments that are
// comparisons, or one that calls `a<b, c>(d)` with type arguments. The parser cannot know, and always builds the call.
// Where `a` turns out to be no generic, the comparisons are restored here, so that no valid Prog8 program changes its
// meaning.
#pragma once

#include <span>

#include "frontend/syntax/ast.hpp"

namespace poly8::sema {

class Checker;

// The real items of any list with commas: arguments, elements, or the values of an assignment or a `return`. There may
// be more of them than the parser saw.
ast::Expressions listItems(Checker& checker, std::span<ast::Expression* const> written);

}  // namespace poly8::sema
