// Each query looks at one node of the syntax tree, or follows the left operands down from it.
#include "frontend/sema/syntax_queries.hpp"

#include <algorithm>

#include "frontend/syntax/bodies.hpp"

namespace poly8::sema {

// `a.b.c` is parsed as Member c of (Member b of (Name a)), so the parts are met from the last to the first.
ast::Path pathOf(const ast::Expression& expression) {
    ast::Path path;
    const ast::Expression* part = &expression;
    for (; part->kind == ast::ExpressionKind::Member; part = part->operands[0]) {
        // A Member spans its operand too. Its own name is at the end, unless a parenthesis is.
        Span span = part->span;
        if (!part->parenthesized) span.begin = span.end - static_cast<uint32_t>(part->text.size());
        path.push_back({part->text, span});
    }
    if (part->kind != ast::ExpressionKind::Name) return {};

    path.push_back({part->text, part->span});
    std::ranges::reverse(path);
    return path;
}

std::string dotted(PathView path) {
    std::string text;
    for (const ast::Identifier& part : path) text.append(text.empty() ? "" : ".").append(part.text);
    return text;
}

Span spanOf(PathView path) { return join(path.front().span, path.back().span); }

bool isRange(const ast::Expression& expression) {
    return expression.kind == ast::ExpressionKind::Range || expression.kind == ast::ExpressionKind::RangeDown;
}

int64_t defaultStep(const ast::Expression& range) { return range.kind == ast::ExpressionKind::Range ? 1 : -1; }

const ast::Expression* writtenStep(const ast::Expression& range) {
    return range.operands.size() > 2 ? range.operands[2] : nullptr;
}

bool isArrayLiteral(const ast::Expression& expression) {
    if (expression.kind != ast::ExpressionKind::Binary)
        return expression.kind == ast::ExpressionKind::Array || expression.kind == ast::ExpressionKind::Comprehension ||
               isRange(expression);

    // The right operand goes first: in a long sum of numbers it ends the search at once.
    if (expression.op == ast::Operator::Add)
        return isArrayLiteral(*expression.operands[1]) && isArrayLiteral(*expression.operands[0]);
    return expression.op == ast::Operator::Multiply && isArrayLiteral(*expression.operands[0]);
}

std::vector<const ast::Statements*> nestedBodies(const ast::Statement& statement) {
    const std::vector<ast::Statements*> bodies = ast::bodiesOf(const_cast<ast::Statement&>(statement));
    return {bodies.begin(), bodies.end()};
}

}  // namespace poly8::sema
