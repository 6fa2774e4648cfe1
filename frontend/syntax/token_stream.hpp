// Presents our tokens to ANTLR's parser, through the two interfaces that it would have from a generated lexer. All the
// tokens exist before parsing starts, so the stream is an array and an index. A token holds no text, only its offsets.
#pragma once

#include "Prog8Parser.h"
#include "frontend/syntax/token.hpp"
#include "support/source.hpp"

namespace poly8::syntax {

class ParserToken final : public antlr4::Token {
public:
    explicit ParserToken(const syntax::Token& token) : token(token) {}

    size_t getType() const override { return token.kind == TokenKind::End ? EOF : static_cast<size_t>(token.kind); }
    size_t getChannel() const override { return DEFAULT_CHANNEL; }
    size_t getStartIndex() const override { return token.begin; }
    size_t getStopIndex() const override { return token.end - 1; }

    // Only ANTLR's own messages would need these.
    std::string getText() const override { return {}; }
    std::string toString() const override { return {}; }
    size_t getLine() const override { return 0; }
    size_t getCharPositionInLine() const override { return 0; }
    size_t getTokenIndex() const override { return 0; }
    antlr4::TokenSource* getTokenSource() const override { return nullptr; }
    antlr4::CharStream* getInputStream() const override { return nullptr; }

    syntax::Token token;
};

// Our token behind one of ANTLR's. The parser is given no others, and never makes one up.
inline const Token& plain(const antlr4::Token* token) { return static_cast<const ParserToken*>(token)->token; }

// The token after `token`, which must not be the last. A stream's tokens lie in one array.
inline const Token& following(const antlr4::Token* token) { return static_cast<const ParserToken*>(token)[1].token; }

class TokenStream final : public antlr4::TokenStream {
public:
    explicit TokenStream(const Tokens& scanned) : tokens(scanned.begin(), scanned.end()) {}

    // The token to look at: 1 is the current one and -1 the one before it. Past either end, the first or the last.
    antlr4::Token* LT(ssize_t offset) override {
        const ssize_t index = static_cast<ssize_t>(at) + (offset > 0 ? offset - 1 : offset);
        return get(std::clamp<ssize_t>(index, 0, std::ssize(tokens) - 1));
    }

    // That token's type. Nearly every call is for the current one.
    size_t LA(ssize_t offset) override { return offset == 1 ? tokens[at].getType() : LT(offset)->getType(); }

    antlr4::Token* get(size_t index) const override { return const_cast<ParserToken*>(&tokens[index]); }
    void consume() override { seek(at + 1); }
    void seek(size_t index) override { at = std::min(index, tokens.size() - 1); }
    size_t index() override { return at; }
    size_t size() override { return tokens.size(); }

    // Marks keep a streaming source from discarding tokens, and this one discards none.
    ssize_t mark() override { return 0; }
    void release(ssize_t /*marker*/) override {}

    // Only ANTLR's own messages would need these.
    antlr4::TokenSource* getTokenSource() const override { return nullptr; }
    std::string getSourceName() const override { return {}; }
    std::string getText() override { return {}; }
    std::string getText(const antlr4::misc::Interval& /*interval*/) override { return {}; }
    std::string getText(antlr4::RuleContext* /*context*/) override { return {}; }
    std::string getText(antlr4::Token* /*start*/, antlr4::Token* /*stop*/) override { return {}; }

private:
    std::vector<ParserToken> tokens;
    size_t at = 0;
};

}  // namespace poly8::syntax
