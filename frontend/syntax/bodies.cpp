#include "frontend/syntax/bodies.hpp"

namespace poly8::ast {

std::vector<Statements*> bodiesOf(Statement& statement) {
    switch (statement.kind) {
        case StatementKind::If: return {&static_cast<If&>(statement).body, &static_cast<If&>(statement).otherwise};
        case StatementKind::Conditional:
            return {&static_cast<Conditional&>(statement).body, &static_cast<Conditional&>(statement).otherwise};
        case StatementKind::While: return {&static_cast<While&>(statement).body};
        case StatementKind::DoUntil: return {&static_cast<DoUntil&>(statement).body};
        case StatementKind::Repeat: return {&static_cast<Repeat&>(statement).body};
        case StatementKind::Unroll: return {&static_cast<Unroll&>(statement).body};
        case StatementKind::For: return {&static_cast<For&>(statement).body};
        case StatementKind::On: return {&static_cast<On&>(statement).otherwise};
        case StatementKind::Defer: return {&static_cast<Defer&>(statement).body};
        case StatementKind::Group: return {&static_cast<Group&>(statement).body};
        case StatementKind::When: {
            // The `else` of a `when` is one of its choices.
            std::vector<Statements*> bodies;
            for (When::Choice& choice : static_cast<When&>(statement).choices) bodies.push_back(&choice.body);
            return bodies;
        }
        default: return {};
    }
}

}  // namespace poly8::ast
