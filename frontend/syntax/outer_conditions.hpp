// A `%if` outside any sub decides which modules and declarations there are, so it is settled as its module is loaded,
// and its condition can use nothing that the program declares.
#pragma once

#include <functional>
#include <optional>

#include "frontend/syntax/ast.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

// Gives the value of a condition that has only literals, `target` and `setting` in it, or nothing after an error.
using Decide = std::function<std::optional<bool>(const ast::Expression&)>;

// Replaces each `%if` of the module and of its blocks by the arm that is taken. A faulty one takes neither.
void takeOuterArms(ast::Module& module, const Decide& decide, const Sources& sources, Diagnostics& diagnostics);

// Tests each `%assert` outside the module's blocks whose condition a `%if` there could have. These come before the
// imports, since one that refuses a machine says more than the modules that the machine lacks. False after an error.
bool passesEarlyAssertions(const ast::Module& module, const Decide& decide, Diagnostics& diagnostics);

// The message of a `%assert` that has a condition and a text.
std::string failureOf(const ast::Directive& assertion);

}  // namespace poly8::syntax
