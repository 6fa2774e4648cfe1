// For walks over the syntax tree, which alone has all of the user's code: later stages drop what is never reached.
#pragma once

#include "frontend/syntax/ast.hpp"

namespace poly8::driver {

// Calls `visit` with each list of statements that stands directly inside `statement`, such as both arms of an `if`.
template <typename Visit>
void forEachBody(const ast::Statement& statement, const Visit& visit) {
    using Kind = ast::StatementKind;
    switch (statement.kind) {
        case Kind::Block: return visit(statement.as<ast::Block>().body);
        case Kind::Sub: return visit(statement.as<ast::Sub>().body);
        case Kind::If: visit(statement.as<ast::If>().body); return visit(statement.as<ast::If>().otherwise);
        case Kind::When:
            for (const ast::When::Choice& choice : statement.as<ast::When>().choices) visit(choice.body);
            return;
        case Kind::While: return visit(statement.as<ast::While>().body);
        case Kind::DoUntil: return visit(statement.as<ast::DoUntil>().body);
        case Kind::Repeat: return visit(statement.as<ast::Repeat>().body);
        case Kind::Unroll: return visit(statement.as<ast::Unroll>().body);
        case Kind::For: return visit(statement.as<ast::For>().body);
        case Kind::On: return visit(statement.as<ast::On>().otherwise);
        case Kind::Defer: return visit(statement.as<ast::Defer>().body);
        case Kind::Group: return visit(statement.as<ast::Group>().body);
        default: return;
    }
}

}  // namespace poly8::driver
