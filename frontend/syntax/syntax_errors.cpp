#include "frontend/syntax/syntax_errors.hpp"

#include <utility>

#include <fmt/core.h>

#include "frontend/syntax/scanner.hpp"

namespace poly8::syntax {
namespace {

using enum TokenKind;
using Rules = Prog8Parser;

const Token& ahead(antlr4::Parser& parser, ssize_t offset = 1) { return plain(parser.getTokenStream()->LT(offset)); }

bool holdsList(size_t rule) {
    return rule == Rules::RuleGroup || rule == Rules::RuleModule || rule == Rules::RuleWhenStatement ||
           rule == Rules::RuleStructure;
}

bool isListItem(antlr4::ParserRuleContext& context) {
    const size_t rule = context.getRuleIndex();
    if (rule == Rules::RuleStatement)
        return static_cast<antlr4::RuleContext*>(context.parent)->getRuleIndex() == Rules::RuleGroup;
    return rule == Rules::RuleChoice || rule == Rules::RuleField || rule == Rules::RuleModuleItem;
}

// Stops at the end of the line, or at the brace that closes the list. Braces that hold statements are left to be
// parsed.
void skipLine(antlr4::Parser& parser, bool bracesHoldStatements) {
    for (size_t depth = 0;; parser.getTokenStream()->consume()) {
        const TokenKind kind = ahead(parser).kind;
        if (kind == End || (depth == 0 && isOneOf(kind, Newline, CloseBrace))) return;
        if (isOneOf(kind, When, Struct, Enum)) bracesHoldStatements = false;
        if (kind == OpenBrace && bracesHoldStatements) return;
        if (kind == OpenBrace) ++depth;
        if (kind == CloseBrace) --depth;
    }
}

// The index of the first token on the line that the parser has come to.
size_t lineStart(antlr4::Parser& parser) {
    antlr4::TokenStream& tokens = *parser.getTokenStream();
    size_t index = tokens.index();
    while (index > 0 && plain(tokens.get(index - 1)).kind != Newline) --index;
    return index;
}

bool lineHasInvalidToken(antlr4::Parser& parser) {
    antlr4::TokenStream& tokens = *parser.getTokenStream();
    for (size_t index = lineStart(parser); index <= tokens.index(); ++index)
        if (plain(tokens.get(index)).kind == Invalid) return true;
    return false;
}

// In `Queue<ubyte, 8>` the number keeps the scanner from taking the `<` for the start of type arguments.
bool hasNumberAsTypeArgument(antlr4::Parser& parser) {
    antlr4::TokenStream& tokens = *parser.getTokenStream();
    const auto kindAt = [&](size_t index) { return index < tokens.size() ? plain(tokens.get(index)).kind : End; };

    bool isInside = false;
    bool hasNumber = false;
    for (size_t index = lineStart(parser); !isOneOf(kindAt(index), Newline, End, Assign); ++index) {
        if (isOneOf(kindAt(index), Name, TypeName) && kindAt(index + 1) == Less) isInside = true;
        if (isInside && isOneOf(kindAt(index), Less, Comma) && kindAt(index + 1) == Integer) hasNumber = true;
        if (hasNumber && isOneOf(kindAt(index), Greater, ShiftRight)) return kindAt(index + 1) == Name;
    }
    return false;
}

// Habits from other languages.
const char* hint(TokenKind before, TokenKind found, TokenKind next) {
    if (found == TypedAddress && before != Newline) return "the logical operator is written 'and'";
    if (found == Bar && before == Bar) return "the logical operator is written 'or'";
    if (found == Slash && (before == Slash || next == Slash)) return "a comment starts with ';'";
    if (found == Star && before == Star) return "there is no power operator; see floats.pow";
    if (isOneOf(found, Increment, Decrement))
        return "'++' and '--' are statements of their own, and follow the variable";
    return nullptr;
}

std::string wanted(const antlr4::misc::IntervalSet& expected, size_t rule) {
    const auto expects = [&](TokenKind kind) { return expected.contains(static_cast<size_t>(kind)); };
    if (expects(While)) return "a statement";
    if (expects(Integer)) return "a value";
    if (expects(Ubyte)) return "a type";
    if (expects(Name)) return "a name";
    if (rule == Rules::RuleAssignment || rule == Rules::RuleAssignmentOrCall) return "'='";
    const bool inList = rule == Rules::RuleArray || rule == Rules::RuleSignature || rule == Rules::RuleEnumeration ||
                        (rule == Rules::RuleSuffix && expects(CloseParen));
    for (const TokenKind kind : {CloseParen, CloseBracket, CloseBrace})
        if (inList && expects(kind))
            return kind == CloseParen ? "',' or ')'" : kind == CloseBracket ? "',' or ']'" : "',' or '}'";
    if (expects(OpenCall)) return "'('";
    if (expects(CloseTypes)) return "'>'";
    for (const Spelling& spelling : kSpellings)
        if (expects(spelling.kind)) return fmt::format("'{}'", spelling.text);
    return "the end of the line";
}

}  // namespace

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

std::string SyntaxErrors::explain(antlr4::Parser& parser) const {
    const Token& found = ahead(parser);
    const size_t rule = parser.getContext()->getRuleIndex();
    if (rule == Rules::RuleModule)
        return found.kind == CloseBrace
                   ? "this '}' closes nothing"
                   : fmt::format("{} cannot stand outside a block, such as main {{ ... }}", describe(found));
    if (describe(plain(parser.getTokenStream()->get(lineStart(parser)))) == "'romsub'")
        return "'romsub' is now written 'extsub'";
    if (found.kind == Less && hasNumberAsTypeArgument(parser))
        return "a number is no type, so it cannot be a type argument; give the size as a constant, or in a field";
    if (const char* advice = hint(ahead(parser, -1).kind, found.kind, ahead(parser, 2).kind))
        return fmt::format("unexpected {}; {}", describe(found), advice);
    if (rule == Rules::RuleGroup && ahead(parser, -1).kind != Newline && found.kind != Else &&
        parser.getContext()->start != parser.getTokenStream()->LT(1))
        return fmt::format("unexpected {}", describe(found));
    const std::string what = wanted(parser.getExpectedTokens(), rule);
    if (what == "a statement" && found.kind == Else) return "this 'else' has no 'if'";
    if (found.kind == Assign && (rule == Rules::RuleBody || rule == Rules::RuleStatement || rule == Rules::RuleChain))
        return "unexpected '='; a comparison is written '=='";
    if (what == "a name" && isReservedWord(found.kind))
        return fmt::format("expected a name, but {} is a reserved word", describe(found));
    return fmt::format("expected {}, not {}", what,
                       describe(endsEarly(parser) ? Token{found.kind == End ? End : Newline} : found));
}

void SyntaxErrors::report(antlr4::Parser& parser) {
    const Token& found = ahead(parser);
    const bool afterSkippedHeader = errors > 0 && isOneOf(found.kind, Else, Until);
    if (++errors > kMaxSyntaxErrors) throw ParseAbandoned{};
    if (afterSkippedHeader || lineHasInvalidToken(parser)) return;
    if (found.kind == End && holdsList(parser.getContext()->getRuleIndex())) {
        const Token& open = plain(parser.getContext()->start);
        if (errors == 1)
            diagnostics.error({file, open.begin, open.end},
                              open.kind == OpenBrace ? "this '{' is never closed" : "this has no closing '}'");
        throw ParseAbandoned{};
    }
    const uint32_t previousEnd = ahead(parser, -1).end;
    diagnostics.error(endsEarly(parser) ? Span{file, previousEnd, previousEnd} : Span{file, found.begin, found.end},
                      explain(parser));
}

// What is missing at the end of a line belongs after its last token, not after a comment or on a later line.
bool SyntaxErrors::endsEarly(antlr4::Parser& parser) const {
    const Token& found = ahead(parser);
    const std::string_view gap = sources.text({file, std::min(ahead(parser, -1).end, found.begin), found.begin});
    return isOneOf(found.kind, Newline, End) || (found.kind == CloseBrace && gap.find('\n') != std::string_view::npos &&
                                                 !holdsList(parser.getContext()->getRuleIndex()));
}

// Before each item of a list, skips the lines that cannot start one, so that the list goes on.
void SyntaxErrors::sync(antlr4::Parser* parser) {
    const size_t rule = parser->getContext()->getRuleIndex();
    if (!holdsList(rule)) return;
    const antlr4::atn::ATN& network = parser->getATN();
    const auto& expected = network.nextTokens(network.states[parser->getState()]);
    if (!expected.contains(static_cast<size_t>(Newline))) return;
    while (ahead(*parser).kind != End && !expected.contains(parser->getTokenStream()->LA(1))) {
        report(*parser);
        if (ahead(*parser).kind == CloseBrace)
            parser->getTokenStream()->consume();
        else
            skipLine(*parser, rule == Rules::RuleGroup);
    }
}

antlr4::Token* SyntaxErrors::recoverInline(antlr4::Parser* parser) { throw antlr4::InputMismatchException(parser); }

void SyntaxErrors::reportError(antlr4::Parser* parser, const antlr4::RecognitionException& /*error*/) {
    if (!std::exchange(unwinding, true)) report(*parser);
}

void SyntaxErrors::recover(antlr4::Parser* parser, std::exception_ptr error) {
    antlr4::ParserRuleContext& context = *parser->getContext();
    if (context.parent == nullptr) throw ParseAbandoned{};
    if (!isListItem(context)) std::rethrow_exception(error);
    unwinding = false;
    antlr4::TokenStream& tokens = *parser->getTokenStream();
    bool bracesHoldStatements = context.getRuleIndex() == Rules::RuleStatement;
    for (size_t index = tokens.index(); index > 0 && tokens.get(index) != context.start; --index) {
        const TokenKind kind = plain(tokens.get(index - 1)).kind;
        if (isOneOf(kind, When, Struct, Enum)) bracesHoldStatements = false;
        if (kind != Enum) continue;
        // Its braces are not a list that recovers by itself, so skip them from the start.
        tokens.seek(index);
        break;
    }
    if (tokens.LT(1) == context.start) tokens.consume();
    skipLine(*parser, bracesHoldStatements);
}

}  // namespace poly8::syntax
