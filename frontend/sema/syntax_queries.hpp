// Questions about the shape of the syntax tree, which need no name to be resolved.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "frontend/syntax/ast.hpp"

namespace poly8::sema {

// The parts of a name such as `main.player.x`, or some of them.
using PathView = std::span<const ast::Identifier>;

// Empty unless the expression is a name, perhaps dotted. `a.b` has a path, and `a[1].b` has none.
ast::Path pathOf(const ast::Expression& expression);

std::string dotted(PathView path);  // as it is written
Span spanOf(PathView path);         // which must not be empty

// `1 to 9` or `9 downto 1`, perhaps with a step.
bool isRange(const ast::Expression& expression);

// The step of a range that has none written.
int64_t defaultStep(const ast::Expression& range);

// The step that a range has written, or null.
const ast::Expression* writtenStep(const ast::Expression& range);

// A list or a range, perhaps repeated or joined to another: `[1, 2]`, `1 to 9`, `[0] * 8`, `[1] + [0] * 7`.
bool isArrayLiteral(const ast::Expression& expression);

// The bodies directly inside a statement such as `if` or `for`. They are in the statement's own scope, so the body of
// a nested sub is not one of them. A `%if` has both its arms: see takenBodies.
std::vector<const ast::Statements*> nestedBodies(const ast::Statement& statement);

}  // namespace poly8::sema
