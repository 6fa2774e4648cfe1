// Builds the AST's expressions and types from ANTLR's parse tree. It is the base of StatementBuilder, which does the
// rest. Functions that are named after a rule of grammar/Prog8.g4 take that rule's node, its "context".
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

    // Without the marks of a tag or a directive: `@zp` gives `zp`, and `%breakpoint!` gives `breakpoint`.
    ast::Identifier identifier(const antlr4::Token* token) const;
    std::vector<ast::Identifier> identifiers(const std::vector<antlr4::Token*>& tokens) const;

    // Each gives null, or an empty list, for a null context. A `step` that follows no range is an error, unless there
    // is a `loopStep` to receive it, as for the loop `for x in values step 2`.
    ast::Expression* expression(Parsed::ExpressionContext* context, ast::Expression** loopStep = nullptr);
    ast::Expressions expressions(Parsed::ExpressionsContext* context);
    ast::TypeName* type(Parsed::TypeContext* context);
    ast::TypeName* type(Parsed::ArrayTypeContext* context);
    ast::TypeName* type(Parsed::ParameterTypeContext* context);

    // Of a Ref or a ConstRef token, or of none.
    static ast::Passing passing(const antlr4::Token* token);

    ast::Expression* chain(Parsed::ChainContext* context);
    ast::Expression* condition(Parsed::ConditionContext* context);
    ast::Expression* dottedName(Parsed::PathContext* context);

    // The span grows to take in the operands.
    ast::Expression* make(ast::ExpressionKind kind, Span span, std::initializer_list<ast::Expression*> operands = {});

    // Of the sign in `case +(...)`, which stands after no operand and so has the token of a prefix.
    static ast::Operator binaryOperator(TokenKind sign);

    FileId file;
    const Sources& sources;
    Arena& arena;
    Diagnostics& diagnostics;
    int statementDepth = 0;  // counts towards ast::kMaxNesting, with the height of an expression

private:
    // An operator whose node has all its operands but the last.
    struct Pending {
        ast::Expression* node;
        int precedence;
    };

    void attach(ast::Expression* node, ast::Expression* operand);
    std::vector<ast::TypeName*> typeArguments(Parsed::TypeArgumentsContext* context);
    ast::TypeName* valueArgument(Parsed::TypeArgumentContext* context);

    ast::Expression* primary(Parsed::OperandContext* context);
    ast::Expression* comprehension(Parsed::ArrayContext* context);
    ast::Expression* literal(const antlr4::Token* token, const antlr4::Token* encoding = nullptr);
    ast::Expression* chainHead(Parsed::ChainContext* context);
    ast::Expression* call(ast::Expression* callee, Parsed::SuffixContext* suffix, std::vector<ast::TypeName*> types);
    ast::Expression* genericType(ast::Expression* name, Parsed::SuffixContext* suffix);

    // `base` is where the current expression's part of `pending` starts.
    ast::Expression* shiftOperand(Parsed::OperandContext* context);
    void shiftInfix(ast::Expression* left, size_t base, TokenKind sign);
    ast::Expression* reduce(ast::Expression* operand, size_t base, int precedence);
    ast::Expression* cast(ast::Expression* operand, size_t base, Parsed::OperationContext* operation);

    // The operator stack, the latest last. Nested expressions share it, which spares each an allocation.
    std::vector<Pending> pending;
};

}  // namespace poly8::syntax
