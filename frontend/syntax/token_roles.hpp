#pragma once

#include "frontend/syntax/token.hpp"

namespace poly8::syntax {

// Turns the scanner's tokens into the grammar's. `text` is the whole file.
Tokens assignRoles(Tokens scanned, std::string_view text);

}  // namespace poly8::syntax
