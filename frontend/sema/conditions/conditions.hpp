// The conditions of `%if` and `%assert`: constant bools, in which types may be compared.
//
// The loader settles each `%if` outside a sub, so the checker never meets one. One inside a sub is decided while the
// sub's names are declared (pending_arms.hpp), since its arms may declare some, and Program::conditions has the result.
#pragma once

#include <optional>
#include <vector>

#include "frontend/program/symbols.hpp"

namespace poly8::sema {

class Checker;

// In the current scope. Nothing after an error.
std::optional<bool> decide(Checker& checker, const ast::Expression& condition);

// The arm that the current sub takes. Null if the condition is faulty or is still being decided.
const ast::Statements* takenArm(Checker& checker, const ast::Conditional& conditional);

// As nestedBodies, but of a `%if` only the arm that the current sub takes.
std::vector<const ast::Statements*> takenBodies(Checker& checker, const ast::Statement& statement);

// `%assert CONDITION, "text"`
void checkStaticAssertion(Checker& checker, const ast::Directive& directive);

// Those that stand outside any block, and so name a constant by way of its block.
void checkAssertionsOfModules(Checker& checker);

// What only another machine's arm uses must get no warning on this one, so the words of such arms count as mentioned.
void mentionUntakenArms(Checker& checker);

}  // namespace poly8::sema
