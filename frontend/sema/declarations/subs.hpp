// Subs, in two steps. Resolving one reads its signature, which is all that a caller needs. Its body is checked later,
// and for a library sub only if the program reaches it.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Gives the sub its form, parameters and results, and an extsub its address and bank.
void resolveSub(Checker& checker, Sub& sub);

// Fills `sub.body` and resolves the sub's members, unless that has been started. The bodies of nested subs are left.
void checkBody(Checker& checker, Sub& sub);

// The statements of the body. The parser skips those of a library sub, so they may be parsed only now.
const ast::Statements& parsedBody(Checker& checker, const ast::Sub& sub);

}  // namespace poly8::sema
