// The parser's error strategy, which ANTLR calls: it words each syntax error, and finds the place to go on from. Four
// of the grammar's rules hold a "list" whose items each stand on a line: a module's blocks, the statements between
// braces (a "group"), the choices of a `when` and the fields of a struct. Recovery always resumes in one of these. An
// error is reported where it is found, and rethrown from rule to rule up to the nearest item, which skips the rest of
// its line. No token is ever made up or deleted to repair a line, so one mistake gives one message.
//
// The message is the first that applies of: a known mistake, such as `a && b`; a token that is simply left over; and
// "expected X, not Y", where X sums up the set of tokens that the grammar allows.
#include "frontend/syntax/syntax_errors.hpp"

#include <fmt/core.h>

#include <utility>

#include "frontend/syntax/scanner.hpp"
#include "frontend/syntax/syntax_advice.hpp"

namespace poly8::syntax {
namespace {

using enum TokenKind;
using Rules = Prog8Parser;

// ---- Where the parser is

// The token that the parser could not take, and its neighbours.
const Token& currentToken(antlr4::Parser& parser) { return plain(parser.getTokenStream()->LT(1)); }
const Token& previousToken(antlr4::Parser& parser) { return plain(parser.getTokenStream()->LT(-1)); }
const Token& nextToken(antlr4::Parser& parser) { return plain(parser.getTokenStream()->LT(2)); }

size_t currentRule(antlr4::Parser& parser) { return parser.getContext()->getRuleIndex(); }

// The index of the first token on the current line.
size_t lineStart(antlr4::Parser& parser) {
    antlr4::TokenStream& tokens = *parser.getTokenStream();
    size_t index = tokens.index();
    while (index > 0 && plain(tokens.get(index - 1)).kind != Newline) --index;
    return index;
}

bool holdsList(size_t rule) {
    return rule == Rules::RuleGroup || rule == Rules::RuleModule || rule == Rules::RuleModuleGroup ||
           rule == Rules::RuleWhenStatement || rule == Rules::RuleStructure;
}

// Some of the tokens that may come between a list's items. Asking ANTLR for all of them is slow, above all the first
// time, and a valid program seldom needs it.
bool isUsualInList(size_t rule, TokenKind kind) {
    if (rule == Rules::RuleModule) return isOneOf(kind, Newline, Name, Directive, Conditional, End);
    if (rule != Rules::RuleGroup) return false;

    const bool declares =
        isBuiltInType(kind) || isOneOf(kind, TypeName, Pointer, Ampersand, Const, Var, Private, Inline, Sub, Asmsub,
                                       Extsub, Overload, Case, Alias, Enum, Struct, Type);
    return declares || isFlagTest(kind) ||
           isOneOf(kind, Newline, CloseBrace, Name, At, Void, If, When, For, While, Do, Repeat, Return, Break, Continue,
                   Goto, Defer, Label, Directive, Assembly);
}

// A statement that is a body without braces, as in `if a  b = `, is no item: the whole `if` is given up with it.
bool isListItem(antlr4::ParserRuleContext& context) {
    const size_t rule = context.getRuleIndex();
    if (rule == Rules::RuleStatement)
        return static_cast<antlr4::RuleContext*>(context.parent)->getRuleIndex() == Rules::RuleGroup;
    return rule == Rules::RuleChoice || rule == Rules::RuleField || rule == Rules::RuleModuleItem;
}

// ---- Skipping

// What is done with braces that open on a faulty line. After `while a b c {` they hold statements, which are parsed as
// a group of their own so that their errors are found too. Any others would only draw false errors, and are skipped.
enum class Braces : uint8_t { Parse, Skip };

bool opensOtherThanStatements(TokenKind keyword) { return isOneOf(keyword, When, Struct, Enum); }

// Stops at the end of the line, at the brace that closes the list, or at braces that are to be parsed.
void skipLine(antlr4::Parser& parser, Braces braces) {
    for (size_t depth = 0;; parser.getTokenStream()->consume()) {
        const TokenKind kind = currentToken(parser).kind;
        if (kind == End || (depth == 0 && isOneOf(kind, Newline, CloseBrace))) return;

        if (opensOtherThanStatements(kind)) braces = Braces::Skip;
        if (kind == OpenBrace && braces == Braces::Parse) return;
        if (kind == OpenBrace) ++depth;
        if (kind == CloseBrace) --depth;
    }
}

// ---- Known mistakes

// Whether the scanner has reported something on this line, up to the current token.
bool lineHasInvalidToken(antlr4::Parser& parser) {
    antlr4::TokenStream& tokens = *parser.getTokenStream();
    for (size_t index = lineStart(parser); index <= tokens.index(); ++index)
        if (plain(tokens.get(index)).kind == Invalid) return true;
    return false;
}

// For `a && b`, `a || b`, `// comment`, `a ** b` and `b = a++`. Null for anything else.
const char* adviceOnForeignSyntax(antlr4::Parser& parser) {
    const TokenKind before = previousToken(parser).kind;
    const TokenKind found = currentToken(parser).kind;
    const TokenKind next = nextToken(parser).kind;

    // `&&` is one token, the prefix that takes a typed address.
    if (found == TypedAddress && before != Newline) return "the logical operator is written 'and'";
    if (found == Bar && before == Bar) return "the logical operator is written 'or'";
    if (found == Slash && (before == Slash || next == Slash)) return "a comment starts with ';'";
    if (found == Star && before == Star) return "there is no power operator; see floats.pow";
    if (isOneOf(found, Increment, Decrement))
        return "'++' and '--' are statements of their own, and follow the variable";
    return nullptr;
}

// ---- What was expected

constexpr std::string_view kStatement = "a statement";
constexpr std::string_view kName = "a name";

// Sums up the tokens that the grammar allows here, which may be dozens, in a word or two.
std::string describeExpected(const antlr4::misc::IntervalSet& expected, size_t rule) {
    const auto expects = [&](TokenKind kind) { return expected.contains(static_cast<size_t>(kind)); };

    // One token stands for each class. A statement may start as a type or a name does, and so may a value, so the wider
    // classes come first.
    if (expects(While)) return std::string(kStatement);
    if (expects(Integer)) return "a value";
    if (expects(Ubyte)) return "a type";
    if (expects(Name)) return std::string(kName);
    if (rule == Rules::RuleAssignment || rule == Rules::RuleAssignmentOrCall) return "'='";

    // Between the brackets of `[1 2]` or `f(a b)`, a missing comma is as likely as a missing bracket.
    const bool inArguments = rule == Rules::RuleSuffix && expects(CloseParen);
    if (inArguments || rule == Rules::RuleArray || rule == Rules::RuleSignature || rule == Rules::RuleEnumeration) {
        if (expects(CloseParen)) return "',' or ')'";
        if (expects(CloseBracket)) return "',' or ']'";
        if (expects(CloseBrace)) return "',' or '}'";
    }

    // These two are roles of signs, and so have no spelling in the table.
    if (expects(OpenCall)) return "'('";
    if (expects(CloseTypes)) return "'>'";
    for (const Spelling& spelling : kSpellings)
        if (expects(spelling.kind)) return fmt::format("'{}'", spelling.text);
    return "the end of the line";
}

}  // namespace

// ---- Messages

std::string SyntaxErrors::describe(const Token& token) const {
    const std::string_view text = sources.text({file, token.begin, token.end});
    switch (token.kind) {
        case End: return "the end of the file";
        case Newline: return "the end of the line";
        case Text: return "a string";
        case Character: return "a character";
        case Assembly: return "assembly";
        case Label: return fmt::format("the label '{}:'", text);
        default: return fmt::format("'{}'", text);
    }
}

// Whether the fault is that something is missing at the end of a line, as in `x = 1 +`.
bool SyntaxErrors::lineEndsEarly(antlr4::Parser& parser) const {
    const Token& found = currentToken(parser);
    if (isOneOf(found.kind, Newline, End)) return true;
    if (found.kind != CloseBrace || holdsList(currentRule(parser))) return false;

    // A line end before `}` has been dropped from the tokens, so it is looked for in the text.
    const uint32_t previousEnd = std::min(previousToken(parser).end, found.begin);
    return sources.text({file, previousEnd, found.begin}).find('\n') != std::string_view::npos;
}

std::string SyntaxErrors::explain(antlr4::Parser& parser) const {
    const Token& found = currentToken(parser);
    const size_t rule = currentRule(parser);
    if (const char* advice = adviceOnAdditions(parser, sources.file(file).text)) return advice;

    if (rule == Rules::RuleModule ||
        (rule == Rules::RuleModuleGroup && parser.getContext()->start != parser.getTokenStream()->LT(1))) {
        if (found.kind == CloseBrace) return "this '}' closes nothing";
        return fmt::format("{} cannot stand outside a block, such as main {{ ... }}", describe(found));
    }

    if (const char* advice = adviceOnForeignSyntax(parser))
        return fmt::format("unexpected {}; {}", describe(found), advice);

    // In `x = 1)` the statement is complete and the grammar expects another, which the author did not mean to start.
    // An `else` is left out, since it has a better message below.
    const bool isInMidLine =
        previousToken(parser).kind != Newline && parser.getContext()->start != parser.getTokenStream()->LT(1);
    if (rule == Rules::RuleGroup && isInMidLine && found.kind != Else)
        return fmt::format("unexpected {}", describe(found));

    return explainExpectation(parser);
}

std::string SyntaxErrors::explainExpectation(antlr4::Parser& parser) const {
    const Token& found = currentToken(parser);
    const size_t rule = currentRule(parser);
    const std::string expected = describeExpected(parser.getExpectedTokens(), rule);
    if (expected == kStatement && found.kind == Else) return "this 'else' has no 'if'";

    // The condition of `if a = 1` ends at `a`, so the `=` is met where the body should start. In `(a = 1)` it is met
    // before a chain's closing parenthesis.
    const bool followsCondition = rule == Rules::RuleBody || rule == Rules::RuleStatement || rule == Rules::RuleChain;
    if (found.kind == Assign && followsCondition) return "unexpected '='; a comparison is written '=='";

    if (expected == kName && isReservedWord(found.kind))
        return fmt::format("expected a name, but {} is a reserved word", describe(found));

    // A `}` on a later line is not at fault, so the line end before it is named.
    const bool blamesLineEnd = found.kind != End && lineEndsEarly(parser);
    return fmt::format("expected {}, not {}", expected, describe(blamesLineEnd ? Token{Newline} : found));
}

void SyntaxErrors::report(antlr4::Parser& parser) {
    const bool isFirst = errors == 0;
    ++errors;
    if (errors > kMaxSyntaxErrors) throw ParseAbandoned{};

    // Some errors only follow from others: an `else` or `until` whose `if` or `do` was on a skipped line, and whatever
    // comes of a token that the scanner has reported.
    const Token& found = currentToken(parser);
    const bool mayHaveLostItsHead = !isFirst && isOneOf(found.kind, Else, ElseArm, Until);
    if (mayHaveLostItsHead || lineHasInvalidToken(parser)) return;

    // A list that is open at the end of the file is shown where it starts. After an earlier error it is not shown at
    // all, because recovery may have skipped its brace.
    if (found.kind == End && holdsList(currentRule(parser))) {
        const Token& open = plain(parser.getContext()->start);
        if (isFirst)
            diagnostics.error({file, open.begin, open.end},
                              open.kind == OpenBrace ? "this '{' is never closed" : "this has no closing '}'");
        throw ParseAbandoned{};
    }

    // What is missing at the end of a line belongs after its last token, not after a comment or on a later line.
    const uint32_t previousEnd = previousToken(parser).end;
    const Span where =
        lineEndsEarly(parser) ? Span{file, previousEnd, previousEnd} : Span{file, found.begin, found.end};
    diagnostics.error(where, explain(parser));
}

// ---- Recovery

// Before each item of a list, skips the lines that cannot start one. Left alone, the parser would take such a line for
// the end of the list, and lose all the items after it.
void SyntaxErrors::sync(antlr4::Parser* parser) {
    const size_t rule = currentRule(*parser);
    if (!holdsList(rule) || isUsualInList(rule, currentToken(*parser).kind)) return;

    // These rules have other decisions too, such as a struct's `generic(...)`. Only between items may a line end.
    const antlr4::atn::ATN& network = parser->getATN();
    const auto& expected = network.nextTokens(network.states[parser->getState()]);
    if (!expected.contains(static_cast<size_t>(Newline))) return;

    while (currentToken(*parser).kind != End && !expected.contains(parser->getTokenStream()->LA(1))) {
        report(*parser);

        // skipLine stops at a `}`, so one that closes nothing is stepped over here.
        if (currentToken(*parser).kind == CloseBrace)
            parser->getTokenStream()->consume();
        else
            skipLine(*parser, rule == Rules::RuleGroup ? Braces::Parse : Braces::Skip);
    }
}

// ANTLR's default would insert or delete a token here. Throwing gives up the item instead.
antlr4::Token* SyntaxErrors::recoverInline(antlr4::Parser* parser) { throw antlr4::InputMismatchException(parser); }

// Each rule that the error passes through calls this, but only the innermost knows what was expected.
void SyntaxErrors::reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) {
    if (unwinding) return;
    unwinding = true;
    report(*parser);
}

void SyntaxErrors::recover(antlr4::Parser* parser, std::exception_ptr error) {
    antlr4::ParserRuleContext& context = *parser->getContext();

    // The error has passed every rule without meeting an item, so there is nowhere to resume.
    if (context.parent == nullptr) throw ParseAbandoned{};
    if (!isListItem(context)) std::rethrow_exception(error);
    unwinding = false;

    // The part of the item that has been read may already say what its braces hold.
    antlr4::TokenStream& tokens = *parser->getTokenStream();
    Braces braces = context.getRuleIndex() == Rules::RuleStatement ? Braces::Parse : Braces::Skip;
    for (size_t index = tokens.index(); index > 0 && tokens.get(index) != context.start; --index) {
        const TokenKind kind = plain(tokens.get(index - 1)).kind;
        if (opensOtherThanStatements(kind)) braces = Braces::Skip;

        // An enum's members are no list, so the error may lie within its braces. Going back to before the `{` lets
        // skipLine pair it with its `}`.
        if (kind == Enum) {
            tokens.seek(index);
            break;
        }
    }

    // The arms of a `%if` in the middle of a statement hold values.
    if (currentToken(*parser).kind == Conditional) braces = Braces::Skip;

    // An item that failed at its first token must lose that token, or the list would try it again for ever.
    if (tokens.LT(1) == context.start) tokens.consume();
    skipLine(*parser, braces);
}

}  // namespace poly8::syntax
