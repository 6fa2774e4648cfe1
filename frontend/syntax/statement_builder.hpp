// Builds the AST's statements and declarations from ANTLR's parse tree. What the parser could not read is left out.
// Both entry points throw ParseAbandoned past the limit on nesting.
#pragma once

#include "frontend/syntax/expression_builder.hpp"

namespace poly8::syntax {

class StatementBuilder : ExpressionBuilder {
public:
    using ExpressionBuilder::ExpressionBuilder;

    ast::Statements module(Parsed::ModuleContext* context);
    ast::Statements group(Parsed::GroupContext* context);

private:
    ast::Statements moduleItems(const std::vector<Parsed::ModuleItemContext*>& written);
    ast::Statements group(Parsed::ModuleGroupContext* context) { return moduleItems(context->items); }
    ast::Statements body(Parsed::BodyContext* context);
    ast::Statement* statement(Parsed::StatementContext* context);
    ast::Statement* anyStatement(Parsed::StatementContext* context);
    ast::Statement* labelOrAssembly(const antlr4::Token* token);

    // One for each of the grammar's rules. `statement` fills in the span and the visibility.
    ast::Statement* build(Parsed::AssignmentOrCallContext* context);
    ast::Statement* build(Parsed::IfStatementContext* context);
    ast::Statement* build(Parsed::LoopContext* context);
    ast::Statement* build(Parsed::ForLoopContext* context);
    ast::Statement* build(Parsed::WhenStatementContext* context);
    ast::Statement* build(Parsed::OnStatementContext* context);
    ast::Statement* build(Parsed::ExitStatementContext* context);
    ast::Statement* build(Parsed::DirectiveContext* context);
    ast::Variables* build(Parsed::VariablesContext* context);
    ast::Statement* build(Parsed::ReferenceContext* context);
    ast::Statement* build(Parsed::AliasContext* context);
    ast::Statement* build(Parsed::EnumerationContext* context);
    ast::Statement* build(Parsed::StructureContext* context);
    ast::Statement* build(Parsed::DistinctTypeContext* context);
    ast::Statement* build(Parsed::SubContext* context);

    ast::Statement* assignment(ast::Expression* target, Parsed::AssignmentContext* context);
    ast::Statement* augmentedAssignment(ast::Expression* target, Parsed::AssignmentContext* context);
    template <typename Loop>
    ast::Statement* loop(Parsed::LoopContext* context, ast::Expression* Loop::* value);
    template <typename Context>
    ast::Statement* conditional(Context* context);
    void nameSub(ast::Sub& sub, Parsed::SubContext* context);
    ast::Parameter parameter(Parsed::ParameterContext* context);
    void signature(ast::Sub& sub, Parsed::SignatureContext* context);
};

}  // namespace poly8::syntax
