// The stage between the scanner and the parser. The scanner knows how a token is spelled; this stage looks at the
// tokens around it to decide what it is for, its "role", and changes its kind to say so.
#pragma once

#include "frontend/syntax/token.hpp"

namespace poly8::syntax {

// Turns the scanner's tokens into the grammar's. `text` is the whole file. Reports nothing.
Tokens assignRoles(Tokens scanned, std::string_view text);

}  // namespace poly8::syntax
