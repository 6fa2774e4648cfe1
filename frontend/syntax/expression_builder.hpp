// Builds the AST's expressions and types from the parse tree.
#pragma once

#include "frontend/syntax/ast.hpp"
#include "frontend/syntax/token_stream.hpp"
#include "support/arena.hpp"
#include "support/diagnostics.hpp"

namespace poly8::syntax {

// Reports that the program is nested too deeply at `span`, and throws ParseAbandoned.
[[noreturn]] void refuseNesting(Span span, Diagnostics& diagnostics);

class ExpressionBuilder {
public:
    ExpressionBuilder(FileId file, const Sources& sources, Arena& arena, Diagnostics& diagnostics)
        : file(file), sources(sources), arena(arena), diagnostics(diagnostics) {}

protected:
    using Parsed = Prog8Parser;

    Span spanOf(const antlr4::Token* token) const { return {file, plain(token).begin, plain(token).end}; }
    Span spanOf(const antlr4::ParserRuleContext* context) const {
        return {file, plain(context->start).begin, plain(context->stop).end};
    }

    ast::Identifier identifier(const antlr4::Token* token) const;
    std::vector<ast::Identifier> identifiers(const std::vector<antlr4::Token*>& tokens) const;

    // Each gives null, or an empty list, for a null context. A `step` that follows no range goes to `looseStep`.
    ast::Expression* expression(Parsed::ExpressionContext* context, ast::Expression** looseStep = nullptr);
    ast::Expressions expressions(Parsed::ExpressionsContext* context);
    ast::TypeName* type(Parsed::TypeContext* context);
    ast::TypeName* type(Parsed::ArrayTypeContext* context);

    ast::Expression* chain(Parsed::ChainContext* context);
    ast::Expression* condition(Parsed::ConditionContext* context);
    ast::Expression* dottedName(Parsed::PathContext* context);
    ast::Expression* make(ast::ExpressionKind kind, Span span, std::initializer_list<ast::Expression*> operands = {});

    static ast::Operator binaryOperator(TokenKind kind);

    FileId file;
    const Sources& sources;
    Arena& arena;
    Diagnostics& diagnostics;
    int statementDepth = 0;

private:
    // An operator that waits for its right operand.
    struct Pending {
        ast::Expression* node;
        int precedence;
    };

    void pushPrefixes(Parsed::OperandContext* context);
    ast::Expression* cast(ast::Expression* operand, size_t base, Parsed::OperationContext* operation);
    ast::Expression* primary(Parsed::OperandContext* context);
    ast::Expression* reduce(ast::Expression* operand, size_t base, int precedence);
    ast::Expression* call(ast::Expression* callee, Parsed::SuffixContext* suffix, std::vector<ast::TypeName*> types);
    ast::Expression* genericType(ast::Expression* name, Parsed::SuffixContext* suffix);
    std::vector<ast::TypeName*> typeArguments(Parsed::TypeArgumentsContext* context);
    void attach(ast::Expression* node, ast::Expression* operand);

    std::vector<Pending> pending;
};

}  // namespace poly8::syntax
