// The grammar gives an expression as a flat list of operands and operators. Precedence is applied here, by Dijkstra's
// shunting-yard method: an operator waits on a stack, with its left operand, until one comes that binds no tighter.
//
//     a + b * c - d       at `*`:  the stack is (a + _), and becomes (a + _) (b * _)
//                         at `-`:  both are completed, and it becomes ((a + (b * c)) - _)
//
// So all infix operators group to the left, and a long chain needs no recursion. A prefix waits on the same stack, and
// `if c then a else` is treated as a prefix of its last value. Only `as` and `step` have rules of their own.
//
// Nested expressions share the one stack, `pending`. `base` is its height where the present expression began, and
// nothing below that is touched.
#include "frontend/syntax/expression_builder.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frontend/syntax/literals.hpp"
#include "frontend/syntax/syntax_errors.hpp"

namespace poly8::syntax {
namespace {

using ast::Expression;
using ast::Operator;
using Kind = ast::ExpressionKind;
using T = TokenKind;

// Prog8's precedences; a higher one binds tighter. Unlike C's, the bitwise operators bind tighter than comparisons.
// These four are also needed outside the tables.
constexpr int kIfPrecedence = 0;    // the lowest: the value after `else` runs to the end of the expression
constexpr int kCastPrecedence = 1;  // `a + b as word` casts the sum
constexpr int kRangePrecedence = 7;
constexpr int kPrefixPrecedence = 16;

struct OperatorRow {
    TokenKind token;
    Operator op;
    int precedence;
    Kind node = Kind::Binary;  // of an infix operator
};

constexpr OperatorRow kInfix[] = {
    {T::Star, Operator::Multiply, 15},
    {T::Slash, Operator::Divide, 15},
    {T::Percent, Operator::Remainder, 15},
    {T::Add, Operator::Add, 14},
    {T::Subtract, Operator::Subtract, 14},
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
    {T::To, Operator::None, kRangePrecedence, Kind::Range},
    {T::Downto, Operator::None, kRangePrecedence, Kind::RangeDown},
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
    {T::Not, Operator::Not, 5},  // `not a == b` negates the comparison
};

// In these two, the grammar allows no token but those listed and the one that the default stands for.
ast::Flag flagOf(TokenKind test) {
    switch (test) {
        case T::IfCs: return ast::Flag::CarrySet;
        case T::IfCc: return ast::Flag::CarryClear;
        case T::IfVs: return ast::Flag::OverflowSet;
        case T::IfVc: return ast::Flag::OverflowClear;
        case T::IfZ:
        case T::IfEq: return ast::Flag::Zero;
        case T::IfNz:
        case T::IfNe: return ast::Flag::NotZero;
        case T::IfNeg:
        case T::IfMi: return ast::Flag::Negative;
        default: return ast::Flag::Positive;  // if_pos and if_pl
    }
}

ast::BaseType baseTypeOf(TokenKind builtIn) {
    switch (builtIn) {
        case T::Bool: return ast::BaseType::Bool;
        case T::Ubyte: return ast::BaseType::Ubyte;
        case T::Byte: return ast::BaseType::Byte;
        case T::Uword: return ast::BaseType::Uword;
        case T::Word: return ast::BaseType::Word;
        case T::Long: return ast::BaseType::Long;
        case T::Float: return ast::BaseType::Float;
        default: return ast::BaseType::Str;
    }
}

bool isRange(const Expression* node) { return node->kind == Kind::Range || node->kind == Kind::RangeDown; }

// `0 to 8`, but neither `(0 to 8)` nor a range that has its step as a third operand.
bool canTakeStep(const Expression* node) { return isRange(node) && !node->parenthesized && node->operands.size() == 2; }

}  // namespace

void refuseNesting(Span span, Diagnostics& diagnostics) {
    diagnostics.error(span, fmt::format("this is nested deeper than the limit of {} levels; each operator in a chain "
                                        "and each 'else if' counts as one",
                                        ast::kMaxNesting));
    throw ParseAbandoned{};
}

// ---- Names and nodes

Operator ExpressionBuilder::binaryOperator(TokenKind sign) {
    if (sign == T::Plus) return Operator::Add;
    if (sign == T::Minus) return Operator::Subtract;
    if (sign == T::Ampersand) return Operator::BitAnd;
    return std::ranges::find(kInfix, sign, &OperatorRow::token)->op;
}

ast::Identifier ExpressionBuilder::identifier(const antlr4::Token* token) const {
    std::string_view text = sources.text(spanOf(token));
    if (isOneOf(plain(token).kind, T::Tag, T::Directive)) text.remove_prefix(text.find_first_not_of("@% \t"));

    // `%breakpoint!` is another spelling of `%breakpoint`.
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

    // A binary operator gets its right operand later.
    node->operands.reserve(operands.size() + (kind == Kind::Binary ? 1 : 0));
    for (Expression* operand : operands) attach(node, operand);
    return node;
}

// Adds an operand. The limit on nesting is checked here, since `a + b + c + ...` is flat to the parser but makes a tree
// as deep as it is long.
void ExpressionBuilder::attach(Expression* node, Expression* operand) {
    node->operands.push_back(operand);
    node->span.end = std::max(node->span.end, operand->span.end);
    node->height = std::max<int>(node->height, operand->height + 1);
    if (statementDepth + node->height > ast::kMaxNesting) refuseNesting(operand->span, diagnostics);
}

// ---- Types

// ^^gfx.Pair<ubyte, word>
ast::TypeName* ExpressionBuilder::type(Parsed::TypeContext* context) {
    if (context == nullptr) return nullptr;
    auto* result = arena.make<ast::TypeName>();
    result->span = spanOf(context);

    // Each `^^` is a level of the checker's type, and so counts as nesting.
    result->pointerDepth = context->pointers.size();
    if (result->pointerDepth > ast::kMaxNesting) refuseNesting(result->span, diagnostics);

    // `pointer` is built in but not reserved, so it comes as a name.
    const bool isPlainName = context->names.size() == 1 && context->arguments == nullptr;
    if (context->builtin != nullptr) {
        result->base = baseTypeOf(plain(context->builtin).kind);
    } else if (isPlainName && identifier(context->names[0]).text == "pointer") {
        result->base = ast::BaseType::Pointer;
    } else {
        result->name = identifiers(context->names);
        if (context->arguments != nullptr) result->arguments = typeArguments(context->arguments);
    }
    return result;
}

// A type with its suffixes: `ubyte[4][8]`, or `T*`, which is another spelling of `^^T`.
ast::TypeName* ExpressionBuilder::type(Parsed::ArrayTypeContext* context) {
    if (context == nullptr) return nullptr;
    ast::TypeName* result = type(context->element);
    result->span = spanOf(context);
    result->pointerDepth += context->stars.size();
    for (Parsed::DimensionContext* dimension : context->dimensions)
        result->dimensions.push_back(expression(dimension->size));
    return result;
}

ast::Passing ExpressionBuilder::passing(const antlr4::Token* token) {
    if (token == nullptr) return ast::Passing::Value;
    return plain(token).kind == T::Ref ? ast::Passing::Reference : ast::Passing::ConstReference;
}

// A parameter may also be `ref T`, or `sub(T, T) -> bool`.
ast::TypeName* ExpressionBuilder::type(Parsed::ParameterTypeContext* context) {
    if (context->declared != nullptr) {
        ast::TypeName* result = type(context->declared);
        result->passing = passing(context->passing);
        return result;
    }

    auto* result = arena.make<ast::TypeName>();
    result->base = ast::BaseType::Sub;
    result->span = spanOf(context);

    if (++statementDepth > ast::kMaxNesting) refuseNesting(result->span, diagnostics);
    for (Parsed::ParameterTypeContext* item : context->items) result->arguments.push_back(type(item));
    --statementDepth;
    result->result = type(context->returned);
    return result;
}

// The `8` of `Queue<word, 8>`, or the `(N - 1)` of `power<(N - 1)>(x)`.
ast::TypeName* ExpressionBuilder::valueArgument(Parsed::TypeArgumentContext* context) {
    auto* result = arena.make<ast::TypeName>();
    result->base = ast::BaseType::Value;
    result->span = spanOf(context);

    if (context->inner != nullptr) {
        if (++statementDepth > ast::kMaxNesting) refuseNesting(result->span, diagnostics);
        result->value = expression(context->inner);
        --statementDepth;
        result->value->parenthesized = true;
        result->value->span = result->span;
    } else if (context->sign != nullptr) {
        result->value = make(Kind::Prefix, result->span, {literal(context->literal)});
        result->value->op = Operator::Negate;
    } else {
        result->value = literal(context->literal);
    }
    return result;
}

std::vector<ast::TypeName*> ExpressionBuilder::typeArguments(Parsed::TypeArgumentsContext* context) {
    std::vector<ast::TypeName*> types;
    for (Parsed::TypeArgumentContext* item : context->items)
        types.push_back(item->named != nullptr ? type(item->named) : valueArgument(item));
    return types;
}

// ---- Operands

// `if a > b`, or `if_cs` and its kin, which have no expression.
Expression* ExpressionBuilder::condition(Parsed::ConditionContext* context) {
    if (context->value != nullptr) return expression(context->value);

    Expression* test = make(Kind::FlagTest, spanOf(context));
    test->flag = flagOf(plain(context->start).kind);
    return test;
}

// `a.b.c` as the expression that `chain` would make of it.
Expression* ExpressionBuilder::dottedName(Parsed::PathContext* context) {
    Expression* result = nullptr;
    for (const antlr4::Token* name : context->names) {
        result = result == nullptr ? make(Kind::Name, spanOf(name))
                                   : make(Kind::Member, join(result->span, spanOf(name)), {result});
        result->text = identifier(name).text;
    }
    return result;
}

// An operand without its prefixes.
Expression* ExpressionBuilder::primary(Parsed::OperandContext* context) {
    if (context->place != nullptr) return chain(context->place);
    if (context->literal != nullptr) return literal(context->literal, context->encoding);

    // What is left is a list, a type, or both: `[1, 2]`, the argument of `sizeof(ubyte)`, or `Point : [1, 2]`. The span
    // of `context` would start at the prefixes.
    const bool hasType = context->named != nullptr;
    const bool hasList = context->elements != nullptr;
    const bool hasComprehension = hasList && context->elements->over != nullptr;
    if (hasComprehension && !hasType) return comprehension(context->elements);

    Kind kind = Kind::Array;
    if (hasType) kind = hasList ? Kind::StructLiteral : Kind::Type;
    const Span start = hasType ? spanOf(context->named) : spanOf(context->elements);

    Expression* result = make(kind, join(start, spanOf(context)));
    if (hasComprehension) {
        attach(result, comprehension(context->elements));
        result->integer = 1;
    } else if (hasList) {
        for (Expression* element : expressions(context->elements->items)) attach(result, element);
    }
    if (hasType) result->types = {type(context->named)};
    return result;
}

// [n * n for n in 0 to 9]
Expression* ExpressionBuilder::comprehension(Parsed::ArrayContext* context) {
    if (context->items->items.size() > 1)
        diagnostics.error(spanOf(context->items),
                          "only one value may stand before 'for'; put these in a list of their "
                          "own, or join two lists with '+'");

    Expression* value = expression(context->items->items[0]);
    Expression* result = make(Kind::Comprehension, spanOf(context), {value, expression(context->over)});
    result->text = identifier(context->name).text;
    return result;
}

Expression* ExpressionBuilder::literal(const antlr4::Token* token, const antlr4::Token* encoding) {
    // The node stays an Error if the token's value cannot be read.
    const Span span = spanOf(token);
    Expression* result = make(Kind::Error, span);
    switch (plain(token).kind) {
        case T::Integer: readInteger(*result, span, sources, diagnostics); break;
        case T::Real: readFloat(*result, span, sources, diagnostics); break;
        case T::True:
        case T::False:
            result->kind = Kind::Boolean;
            result->integer = plain(token).kind == T::True ? 1 : 0;
            break;
        default: readQuoted(*result, span, sources, diagnostics);
    }

    // sc:"text"
    if (encoding != nullptr) {
        result->text = identifier(encoding).text;
        result->span.begin = plain(encoding).begin;
    }
    return result;
}

// A head and its suffixes, such as `enemies[i].target^^`. Each suffix wraps all that is before it.
Expression* ExpressionBuilder::chain(Parsed::ChainContext* context) {
    Expression* result = chainHead(context);

    const auto& suffixes = context->suffixes;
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

            // Type arguments. In `zero<word>()` they make one node with the call that follows.
            default: {
                const bool callFollows =
                    index + 1 < suffixes.size() && plain(suffixes[index + 1]->start).kind == T::OpenCall;
                if (callFollows) {
                    ++index;
                    result = call(result, suffixes[index], typeArguments(suffix->types));
                } else {
                    result = genericType(result, suffix);
                }
            }
        }
    }
    return result;
}

// `name`, `@(address)` or `(expression)`.
Expression* ExpressionBuilder::chainHead(Parsed::ChainContext* context) {
    if (context->inner == nullptr) {
        Expression* name = make(Kind::Name, spanOf(context->start));
        name->text = identifier(context->start).text;
        return name;
    }

    const Span span{file, plain(context->start).begin, plain(context->close).end};
    Expression* inner = expression(context->inner);
    if (plain(context->start).kind == T::At) return make(Kind::Memory, span, {inner});

    // Parentheses leave no node, but a message that quotes the expression should show them.
    inner->parenthesized = true;
    inner->span = span;
    return inner;
}

Expression* ExpressionBuilder::call(Expression* callee, Parsed::SuffixContext* suffix,
                                    std::vector<ast::TypeName*> types) {
    Expression* result = make(Kind::Call, join(callee->span, spanOf(suffix)), {callee});
    result->types = std::move(types);
    if (suffix->arguments != nullptr)
        for (Parsed::ExpressionContext* argument : suffix->arguments->items) attach(result, expression(argument));
    return result;
}

// `gfx.Pair<A, B>` with no call after it is a type, as in `sizeof`. Its name has been built as an expression by then,
// and is turned back into a path.
Expression* ExpressionBuilder::genericType(Expression* name, Parsed::SuffixContext* suffix) {
    auto* named = arena.make<ast::TypeName>();
    named->span = join(name->span, spanOf(suffix));
    named->arguments = typeArguments(suffix->types);

    // The outermost Member is the last part. Its span covers the whole name, and ends with that part.
    const Expression* part = name;
    for (; part->kind == Kind::Member; part = part->operands[0]) {
        const auto begin = static_cast<uint32_t>(part->span.end - part->text.size());
        named->name.push_back({part->text, {file, begin, part->span.end}});
    }
    named->name.push_back({part->text, part->span});
    std::ranges::reverse(named->name);
    if (part->kind != Kind::Name) diagnostics.error(spanOf(suffix), "only the name of a generic takes type arguments");

    Expression* result = make(Kind::Type, named->span);
    result->types = {named};
    return result;
}

// ---- Operators

// Puts an operand's prefixes on the stack, and returns the rest of it.
Expression* ExpressionBuilder::shiftOperand(Parsed::OperandContext* context) {
    for (Parsed::PrefixContext* prefix : context->prefixes) {
        if (prefix->test != nullptr) {  // if c then a else
            Expression* choice = make(Kind::If, spanOf(prefix), {condition(prefix->test), expression(prefix->value)});
            pending.push_back({choice, kIfPrecedence});
            continue;
        }

        const OperatorRow& row = *std::ranges::find(kPrefixes, plain(prefix->start).kind, &OperatorRow::token);
        Expression* node = make(Kind::Prefix, spanOf(prefix));
        node->op = row.op;
        pending.push_back({node, row.precedence});
    }
    return primary(context);
}

// Puts an infix operator on the stack. `left` is the operand just before it, which earlier operators may claim first.
void ExpressionBuilder::shiftInfix(Expression* left, size_t base, TokenKind sign) {
    const OperatorRow& row = *std::ranges::find(kInfix, sign, &OperatorRow::token);
    left = reduce(left, base, row.precedence);

    Expression* node = make(row.node, left->span, {left});
    node->op = row.op;
    pending.push_back({node, row.precedence});
}

// Completes the waiting operators that bind at least as tightly as `precedence`. `operand` is the last operand of the
// latest, and each becomes the last operand of the one before.
Expression* ExpressionBuilder::reduce(Expression* operand, size_t base, int precedence) {
    while (pending.size() > base && pending.back().precedence >= precedence) {
        attach(pending.back().node, operand);
        operand = pending.back().node;
        pending.pop_back();
    }
    return operand;
}

// `as` is a postfix operator that takes all to its left, except that within a range it takes only the bound or step
// before it, since a range cannot be cast:
//
//     a + b as word           ->  (a + b) as word
//     0 to n - 1 as ubyte     ->  0 to ((n - 1) as ubyte)
Expression* ExpressionBuilder::cast(Expression* operand, size_t base, Parsed::OperationContext* operation) {
    // The cast cannot reach past an `if`, so a range below one does not matter.
    for (size_t top = pending.size(); top > base && pending[top - 1].precedence != kIfPrecedence; --top) {
        if (!isRange(pending[top - 1].node)) continue;
        base = top;
        break;
    }

    operand = reduce(operand, base, kCastPrecedence);
    Expression* result = make(Kind::Cast, join(operand->span, spanOf(operation)), {operand});
    result->types = {type(operation->cast)};
    return result;
}

Expression* ExpressionBuilder::expression(Parsed::ExpressionContext* context, Expression** loopStep) {
    if (context == nullptr) return nullptr;
    const size_t base = pending.size();
    Expression* beforeLoopStep = nullptr;  // the `values` of `values step 2`

    Expression* operand = shiftOperand(context->first);
    for (Parsed::OperationContext* operation : context->rest) {
        const TokenKind sign = plain(operation->start).kind;
        if (sign == T::As) {
            operand = cast(operand, base, operation);
            continue;
        }

        if (sign == T::Step) {
            // A range goes back on the stack, to wait for a third operand. Before a loop's step, the expression is
            // complete, and what follows is a second one.
            operand = reduce(operand, base, kRangePrecedence);
            if (canTakeStep(operand))
                pending.push_back({operand, kRangePrecedence});
            else if (loopStep != nullptr && beforeLoopStep == nullptr)
                beforeLoopStep = reduce(operand, base, kIfPrecedence);
            else
                diagnostics.error(spanOf(operation->start), "'step' must follow a range, once");
        } else {
            shiftInfix(operand, base, sign);
        }
        operand = shiftOperand(operation->right);
    }

    Expression* last = reduce(operand, base, kIfPrecedence);
    if (beforeLoopStep == nullptr) return last;
    *loopStep = last;
    return beforeLoopStep;
}

ast::Expressions ExpressionBuilder::expressions(Parsed::ExpressionsContext* context) {
    ast::Expressions result;
    if (context == nullptr) return result;
    result.reserve(context->items.size());
    for (Parsed::ExpressionContext* item : context->items) result.push_back(expression(item));
    return result;
}

}  // namespace poly8::syntax
