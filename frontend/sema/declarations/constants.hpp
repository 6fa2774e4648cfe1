// Named constants: `const ubyte LIMIT = 30`, `const N = 4`, and the members of `enum Kind { BAT, ORC = 5, TROLL }`.
#pragma once

#include <string>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Gives the constant its value, which is static or poisoned. For an enum member it does so for the whole enum.
void resolveConstant(Checker& checker, Constant& constant);

// `Kind::BAT`, which is one identifier.
std::string enumMemberName(const ast::Enum& declared, const ast::Enum::Member& member);

}  // namespace poly8::sema
