// The grammar gives an expression as a flat list. Precedence is applied here with a stack of waiting operators.
#include "frontend/syntax/expression_builder.hpp"

#include <fmt/core.h>

#include "frontend/syntax/literals.hpp"
#include "frontend/syntax/syntax_errors.hpp"

namespace poly8::syntax {
namespace {

using ast::Expression;
using ast::Operator;
using Kind = ast::ExpressionKind;
using T = TokenKind;

constexpr int kIfPrecedence = 0;
constexpr int kCastPrecedence = 1;
constexpr int kRangePrecedence = 7;
constexpr int kPrefixPrecedence = 16;

struct OperatorRow {
    TokenKind token;
    Operator op;
    int precedence;
};

constexpr OperatorRow kInfix[] = {
    {T::Add, Operator::Add, 14},
    {T::Subtract, Operator::Subtract, 14},
    {T::Star, Operator::Multiply, 15},
    {T::Slash, Operator::Divide, 15},
    {T::Percent, Operator::Remainder, 15},
    {T::ShiftLeft, Operator::ShiftLeft, 13},
    {T::ShiftRight, Operator::ShiftRight, 13},
    {T::BitAnd, Operator::BitAnd, 12},
    {T::Caret, Operator::BitXor, 11},
    {T::Bar, Operator::BitOr, 10},
    {T::Less, Operator::Less, 9},
    {T::Greater, Operator::Greater, 9},
    {T::LessEqual, Operator::LessEqual, 9},
    {T::GreaterEqual, Operator::GreaterEqual, 9},
    {T::Equal, Operator::Equal, 8},
    {T::NotEqual, Operator::NotEqual, 8},
    {T::To, Operator::None, kRangePrecedence},
    {T::Downto, Operator::None, kRangePrecedence},
    {T::In, Operator::In, 6},
    {T::NotIn, Operator::NotIn, 6},
    {T::And, Operator::And, 4},
    {T::Or, Operator::Or, 3},
    {T::Xor, Operator::Xor, 2},
};

constexpr OperatorRow kPrefixes[] = {
    {T::Plus, Operator::Plus, kPrefixPrecedence},
    {T::Minus, Operator::Negate, kPrefixPrecedence},
    {T::Tilde, Operator::Invert, kPrefixPrecedence},
    {T::Ampersand, Operator::Address, kPrefixPrecedence},
    {T::TypedAddress, Operator::TypedAddress, kPrefixPrecedence},
    {T::LsbAddress, Operator::LsbAddress, kPrefixPrecedence},
    {T::MsbAddress, Operator::MsbAddress, kPrefixPrecedence},
    {T::Not, Operator::Not, 5},
};

// In the order of the tokens from IfCs.
constexpr ast::Flag kFlags[] = {ast::Flag::CarrySet,      ast::Flag::CarryClear, ast::Flag::OverflowSet,
                                ast::Flag::OverflowClear, ast::Flag::Zero,       ast::Flag::Zero,
                                ast::Flag::NotZero,       ast::Flag::NotZero,    ast::Flag::Negative,
                                ast::Flag::Negative,      ast::Flag::Positive,   ast::Flag::Positive};

int distance(TokenKind from, TokenKind to) { return static_cast<int>(to) - static_cast<int>(from); }

bool isRange(const Expression* node) { return node->kind == Kind::Range || node->kind == Kind::RangeDown; }

}  // namespace

void refuseNesting(Span span, Diagnostics& diagnostics) {
    diagnostics.error(span, fmt::format("this is nested deeper than the limit of {} levels; each operator in a chain "
                                        "and each 'else if' counts as one",
                                        ast::kMaxNesting));
    throw ParseAbandoned{};
}

Operator ExpressionBuilder::binaryOperator(TokenKind kind) {
    if (kind == T::Plus || kind == T::Minus) return kind == T::Plus ? Operator::Add : Operator::Subtract;
    return std::ranges::find(kInfix, kind, &OperatorRow::token)->op;
}

ast::Identifier ExpressionBuilder::identifier(const antlr4::Token* token) const {
    std::string_view text = sources.text(spanOf(token));
    if (isOneOf(plain(token).kind, T::Tag, T::Directive)) text.remove_prefix(text.find_first_not_of("@% \t"));
    if (text.ends_with('!')) text.remove_suffix(1);
    return {text, spanOf(token)};
}

std::vector<ast::Identifier> ExpressionBuilder::identifiers(const std::vector<antlr4::Token*>& tokens) const {
    std::vector<ast::Identifier> result;
    result.reserve(tokens.size());
    for (const antlr4::Token* token : tokens) result.push_back(identifier(token));
    return result;
}

Expression* ExpressionBuilder::make(Kind kind, Span span, std::initializer_list<Expression*> operands) {
    auto* node = arena.make<Expression>();
    node->kind = kind;
    node->span = span;
    node->operands.reserve(operands.size() + (kind == Kind::Binary ? 1 : 0));
    for (Expression* operand : operands) attach(node, operand);
    return node;
}

void ExpressionBuilder::attach(Expression* node, Expression* operand) {
    node->operands.push_back(operand);
    node->span.end = std::max(node->span.end, operand->span.end);
    node->height = std::max<int>(node->height, operand->height + 1);
    if (statementDepth + node->height > ast::kMaxNesting) refuseNesting(operand->span, diagnostics);
}

ast::TypeName* ExpressionBuilder::type(Parsed::TypeContext* context) {
    if (context == nullptr) return nullptr;
    auto* result = arena.make<ast::TypeName>();
    result->span = spanOf(context);
    result->pointerDepth = context->pointers.size();
    if (result->pointerDepth > ast::kMaxNesting) refuseNesting(result->span, diagnostics);
    if (context->builtin != nullptr) {
        result->base = static_cast<ast::BaseType>(distance(T::Bool, plain(context->builtin).kind));
    } else if (context->names.size() == 1 && identifier(context->names[0]).text == "pointer" &&
               context->arguments == nullptr) {
        result->base = ast::BaseType::Pointer;
    } else {
        result->name = identifiers(context->names);
        if (context->arguments != nullptr) result->arguments = typeArguments(context->arguments);
    }
    return result;
}

ast::TypeName* ExpressionBuilder::type(Parsed::ArrayTypeContext* context) {
    if (context == nullptr) return nullptr;
    ast::TypeName* result = type(context->element);
    result->span = spanOf(context);
    result->pointerDepth += context->stars.size();
    for (Parsed::DimensionContext* dimension : context->dimensions)
        result->dimensions.push_back(expression(dimension->size));
    return result;
}

std::vector<ast::TypeName*> ExpressionBuilder::typeArguments(Parsed::TypeArgumentsContext* context) {
    std::vector<ast::TypeName*> types;
    for (Parsed::ArrayTypeContext* item : context->items) types.push_back(type(item));
    return types;
}

Expression* ExpressionBuilder::condition(Parsed::ConditionContext* context) {
    if (context->value != nullptr) return expression(context->value);
    Expression* test = make(Kind::FlagTest, spanOf(context));
    test->flag = kFlags[distance(T::IfCs, plain(context->start).kind)];
    return test;
}

Expression* ExpressionBuilder::dottedName(Parsed::PathContext* context) {
    Expression* result = nullptr;
    for (const antlr4::Token* name : context->names) {
        result = result == nullptr ? make(Kind::Name, spanOf(name))
                                   : make(Kind::Member, join(result->span, spanOf(name)), {result});
        result->text = identifier(name).text;
    }
    return result;
}

// Pair<A, B> with no call after it.
Expression* ExpressionBuilder::genericType(Expression* name, Parsed::SuffixContext* suffix) {
    auto* named = arena.make<ast::TypeName>();
    named->span = join(name->span, spanOf(suffix));
    named->arguments = typeArguments(suffix->types);
    for (; name->kind == Kind::Member; name = name->operands[0])
        named->name.push_back(
            {name->text, {file, static_cast<uint32_t>(name->span.end - name->text.size()), name->span.end}});
    named->name.push_back({name->text, name->span});
    std::ranges::reverse(named->name);
    if (name->kind != Kind::Name) diagnostics.error(spanOf(suffix), "only the name of a generic takes type arguments");
    Expression* result = make(Kind::Type, named->span);
    result->types = {named};
    return result;
}

Expression* ExpressionBuilder::call(Expression* callee, Parsed::SuffixContext* suffix,
                                    std::vector<ast::TypeName*> types) {
    Expression* result = make(Kind::Call, join(callee->span, spanOf(suffix)), {callee});
    result->types = std::move(types);
    if (suffix->arguments != nullptr)
        for (Parsed::ExpressionContext* argument : suffix->arguments->items) attach(result, expression(argument));
    return result;
}

Expression* ExpressionBuilder::chain(Parsed::ChainContext* context) {
    const auto& suffixes = context->suffixes;
    Expression* result = nullptr;
    if (context->inner == nullptr) {
        result = make(Kind::Name, spanOf(context->start));
        result->text = identifier(context->start).text;
    } else {
        const Span span{file, plain(context->start).begin, plain(context->close).end};
        result = expression(context->inner);
        if (plain(context->start).kind == T::At) {
            result = make(Kind::Memory, span, {result});
        } else {
            result->parenthesized = true;
            result->span = span;
        }
    }
    for (size_t index = 0; index < suffixes.size(); ++index) {
        Parsed::SuffixContext* suffix = suffixes[index];
        const Span span = join(result->span, spanOf(suffix));
        switch (plain(suffix->start).kind) {
            case T::Dot:
                result = make(Kind::Member, span, {result});
                result->text = identifier(suffix->name).text;
                break;
            case T::OpenIndex: result = make(Kind::Index, span, {result, expression(suffix->index)}); break;
            case T::Dereference: result = make(Kind::Dereference, span, {result}); break;
            case T::OpenCall: result = call(result, suffix, {}); break;
            default:
                if (index + 1 < suffixes.size() && plain(suffixes[index + 1]->start).kind == T::OpenCall)
                    result = call(result, suffixes[++index], typeArguments(suffix->types));
                else
                    result = genericType(result, suffix);
        }
    }
    return result;
}

Expression* ExpressionBuilder::primary(Parsed::OperandContext* context) {
    if (context->place != nullptr) return chain(context->place);
    if (context->literal == nullptr) {
        const Kind kind = context->named == nullptr      ? Kind::Array
                          : context->elements == nullptr ? Kind::Type
                                                         : Kind::StructLiteral;
        const Span start = context->named != nullptr ? spanOf(context->named) : spanOf(context->elements);
        Expression* result = make(kind, join(start, spanOf(context)));
        if (context->elements != nullptr)
            for (Expression* element : expressions(context->elements->items)) attach(result, element);
        if (context->named != nullptr) result->types = {type(context->named)};
        return result;
    }
    const Span token = spanOf(context->literal);
    Expression* literal = make(Kind::Error, token);
    switch (plain(context->literal).kind) {
        case T::Integer: readInteger(*literal, token, sources, diagnostics); break;
        case T::Real: readFloat(*literal, token, sources, diagnostics); break;
        case T::True:
        case T::False:
            literal->kind = Kind::Boolean;
            literal->integer = plain(context->literal).kind == T::True ? 1 : 0;
            break;
        default:
            readQuoted(*literal, token, sources, diagnostics);
            if (context->encoding == nullptr) break;
            literal->text = identifier(context->encoding).text;
            literal->span.begin = plain(context->encoding).begin;
    }
    return literal;
}

void ExpressionBuilder::pushPrefixes(Parsed::OperandContext* context) {
    for (Parsed::PrefixContext* prefix : context->prefixes) {
        if (prefix->test != nullptr) {
            Expression* choice = make(Kind::If, spanOf(prefix), {condition(prefix->test), expression(prefix->value)});
            pending.push_back({choice, kIfPrecedence});
            continue;
        }
        const OperatorRow& row = *std::ranges::find(kPrefixes, plain(prefix->start).kind, &OperatorRow::token);
        pending.push_back({make(Kind::Prefix, spanOf(prefix)), row.precedence});
        pending.back().node->op = row.op;
    }
}

// Completes the waiting operators above `base` that bind at least as tightly as `precedence`.
Expression* ExpressionBuilder::reduce(Expression* operand, size_t base, int precedence) {
    for (; pending.size() > base && pending.back().precedence >= precedence; pending.pop_back()) {
        attach(pending.back().node, operand);
        operand = pending.back().node;
    }
    return operand;
}

// `as` takes all to its left, except that within a range it takes only the bound or step before it.
Expression* ExpressionBuilder::cast(Expression* operand, size_t base, Parsed::OperationContext* operation) {
    for (size_t index = pending.size(); index > base && pending[index - 1].precedence != kIfPrecedence; --index)
        if (isRange(pending[index - 1].node)) base = index;
    operand = reduce(operand, base, kCastPrecedence);
    Expression* result = make(Kind::Cast, join(operand->span, spanOf(operation)), {operand});
    result->types = {type(operation->cast)};
    return result;
}

Expression* ExpressionBuilder::expression(Parsed::ExpressionContext* context, Expression** looseStep) {
    if (context == nullptr) return nullptr;
    const size_t base = pending.size();
    Expression* stepped = nullptr;  // what stands before a loose `step`
    pushPrefixes(context->first);
    Expression* operand = primary(context->first);
    for (Parsed::OperationContext* operation : context->rest) {
        const TokenKind token = plain(operation->start).kind;
        if (token == T::As) {
            operand = cast(operand, base, operation);
            continue;
        }
        if (token == T::Step) {
            operand = reduce(operand, base, kRangePrecedence);
            if (isRange(operand) && !operand->parenthesized && operand->operands.size() == 2)
                pending.push_back({operand, kRangePrecedence});
            else if (looseStep != nullptr && stepped == nullptr)
                stepped = reduce(operand, base, kIfPrecedence);
            else
                diagnostics.error(spanOf(operation->start), "'step' must follow a range, once");
        } else {
            const OperatorRow& row = *std::ranges::find(kInfix, token, &OperatorRow::token);
            operand = reduce(operand, base, row.precedence);
            const Kind kind = token == T::To ? Kind::Range : token == T::Downto ? Kind::RangeDown : Kind::Binary;
            pending.push_back({make(kind, operand->span, {operand}), row.precedence});
            pending.back().node->op = row.op;
        }
        pushPrefixes(operation->right);
        operand = primary(operation->right);
    }
    operand = reduce(operand, base, kIfPrecedence);
    if (stepped == nullptr) return operand;
    *looseStep = operand;
    return stepped;
}

ast::Expressions ExpressionBuilder::expressions(Parsed::ExpressionsContext* context) {
    ast::Expressions result;
    if (context == nullptr) return result;
    result.reserve(context->items.size());
    for (Parsed::ExpressionContext* item : context->items) result.push_back(expression(item));
    return result;
}

}  // namespace poly8::syntax
