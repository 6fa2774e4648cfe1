// Gives every declaration of a block or a sub its symbol, without looking at any type or value. All of a scope's names
// exist before the first is resolved, which is why a program may use a name above its declaration.
#pragma once

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// Fills the scope's members, unless that has been done, and reports names that are declared twice.
void declareMembers(Checker& checker, Scope& scope);

// Reports a declared name that has the `::` of an enum's member in it.
void requirePlainName(Checker& checker, const ast::Identifier& name);

}  // namespace poly8::sema
