// Questions about checked statements that several parts of lowering ask.
#pragma once

#include <functional>

#include "frontend/program/symbols.hpp"

namespace poly8::lower {

// Whether any statement, at any depth, passes the test. They are tried in source order.
bool anyStatement(const sema::Statements& statements, const std::function<bool(const sema::Statement&)>& test);
void forEachStatement(const sema::Statements& statements, const std::function<void(const sema::Statement&)>& visit);

// Whether control may arrive among a sub's statements other than from the first: at a label, or in assembly, which may
// define labels of its own. No SSA value may be live across such a place.
bool hasSideEntry(const sema::Statements& statements);

// Whether the statement is %asmbinary or %tiles.
bool isIncludedData(const sema::Statement& statement);

// What a Declaration declares; null for any other statement. Inside a sub that is always a label.
inline sema::Symbol* declaredBy(const sema::Statement& statement) {
    return statement.kind == sema::StatementKind::Declaration ? statement.as<sema::Declaration>().symbol : nullptr;
}

// The variable that a place is, or is a field of, unless that is only a name for an address. Else null.
inline const sema::Variable* ordinaryVariableOf(const sema::Expression& place) {
    if (place.is(sema::ExpressionKind::Field)) return ordinaryVariableOf(*place.operands[0]);
    if (!place.is(sema::ExpressionKind::Variable)) return nullptr;
    const auto& variable = place.symbol->as<sema::Variable>();
    return variable.role == sema::Variable::Role::Mapped ? nullptr : &variable;
}

// Whether the expression is `==` or `!=` of two structs.
inline bool comparesStructs(const sema::Expression& expression) {
    return expression.is(sema::ExpressionKind::Binary) && !expression.operands[0]->type->isScalar();
}

// The sub that an expression calls; null if it is no call, or calls a label.
inline sema::Sub* calledSub(const sema::Expression& expression) {
    const bool callsSub = expression.is(sema::ExpressionKind::Call) && expression.symbol->is(sema::SymbolKind::Sub);
    return callsSub ? &expression.symbol->as<sema::Sub>() : nullptr;
}

}  // namespace poly8::lower
