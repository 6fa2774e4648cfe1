// Marks the tokens of a declaration's header before token_roles.cpp reaches them. Within a header the place of each
// type is known, so nothing has to be guessed.
#pragma once

#include "frontend/syntax/lookahead.hpp"

namespace poly8::syntax {

// `keyword` is the index of `sub`, `asmsub`, `extsub`, `overload` or `case`. Marks the types of the parameters, results
// and requirements, and makes keywords of `clobbers`, `generic`, `requires` and `reentrant`.
void markSubHeader(Lookahead& tokens, size_t keyword);

// `keyword` is the index of `struct`. Makes a keyword of the `generic` in `struct Node generic(T)`.
void markStructHeader(Lookahead& tokens, size_t keyword);

}  // namespace poly8::syntax
