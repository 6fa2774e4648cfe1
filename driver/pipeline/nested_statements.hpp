// For walks over the syntax tree, which alone has all of the user's code: later stages drop what is never reached.
#pragma once

#include "frontend/sema/syntax_queries.hpp"

namespace poly8::driver {

// Calls `visit` with each list of statements that stands directly inside `statement`, such as both arms of a `%if`.
template <typename Visit>
void forEachBody(const ast::Statement& statement, const Visit& visit) {
    using Kind = ast::StatementKind;
    if (statement.kind == Kind::Block) visit(statement.as<ast::Block>().body);
    if (statement.kind == Kind::Sub) visit(statement.as<ast::Sub>().body);
    for (const ast::Statements* body : sema::nestedBodies(statement)) visit(*body);
}

}  // namespace poly8::driver
