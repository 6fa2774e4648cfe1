// Builds the AST's statements and declarations from the parse tree. What the parser could not read is left out.
#pragma once

#include "frontend/syntax/expression_builder.hpp"

namespace poly8::syntax {

class StatementBuilder : ExpressionBuilder {
public:
    using ExpressionBuilder::ExpressionBuilder;

    ast::Statements module(Parsed::ModuleContext* context);
    ast::Statements group(Parsed::GroupContext* context);

private:
    ast::Statements body(Parsed::BodyContext* context);
    ast::Statement* statement(Parsed::StatementContext* context);
    ast::Statement* anyStatement(Parsed::StatementContext* context);
    ast::Statement* labelOrAssembly(const antlr4::Token* token);

    ast::Statement* build(Parsed::AssignmentOrCallContext* context);
    ast::Statement* build(ast::Expression* first, Parsed::AssignmentContext* context);
    ast::Statement* build(Parsed::IfStatementContext* context);
    ast::Statement* build(Parsed::LoopContext* context);
    ast::Statement* build(Parsed::ForLoopContext* context);
    ast::Statement* build(Parsed::WhenStatementContext* context);
    ast::Statement* build(Parsed::OnStatementContext* context);
    ast::Statement* build(Parsed::ExitStatementContext* context);
    ast::Statement* build(Parsed::DirectiveContext* context);
    ast::Variables* build(Parsed::VariablesContext* context);
    ast::Statement* build(Parsed::AliasContext* context);
    ast::Statement* build(Parsed::EnumerationContext* context);
    ast::Statement* build(Parsed::StructureContext* context);
    ast::Statement* build(Parsed::DistinctTypeContext* context);
    ast::Statement* build(Parsed::SubContext* context);
    ast::Parameter parameter(Parsed::ParameterContext* context);
    void signature(ast::Sub& sub, Parsed::SignatureContext* context);
};

}  // namespace poly8::syntax
