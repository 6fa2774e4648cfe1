// The scanner's tokens, with the means to look any distance ahead in them: brackets are paired, so that a search steps
// over a pair at once, and a type is recognized by its form, since no name is resolved yet. token_roles.cpp asks the
// questions, and records some answers here by "marking" tokens that it has yet to reach: it changes their kinds.
//
// Positions are indices of tokens. Any index past the end, kNoIndex included, holds End, so the result of a failed
// search may be passed to `kind` unchecked.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "frontend/syntax/token.hpp"

namespace poly8::syntax {

constexpr size_t kNoIndex = SIZE_MAX;

// What may follow a type's name and arguments, which depends on where the type stands.
enum class TypeSuffixes : uint8_t {
    None,              // x as ubyte * 2: the star multiplies
    Brackets,          // ubyte[4] values
    StarsAndBrackets,  // T*[] values, in a sub's header or in type arguments
};

class Lookahead {
public:
    Lookahead(Tokens scanned, std::string_view fileText);

    size_t size() const { return tokens.size(); }
    const Token& operator[](size_t index) const { return tokens[index]; }
    TokenKind kind(size_t index) const { return index < tokens.size() ? tokens[index].kind : TokenKind::End; }
    std::string_view spelling(const Token& token) const { return text.substr(token.begin, token.end - token.begin); }

    bool isWord(size_t index, std::string_view word) const {
        return kind(index) == TokenKind::Name && spelling(tokens[index]) == word;
    }

    // Whether nothing, not even a space, parts the token from the next.
    bool touchesNext(size_t index) const { return tokens[index].end == tokens[index + 1].begin; }

    // A brace bounds a search as a line end does, since another statement lies beyond it.
    bool endsLine(size_t index) const {
        using enum TokenKind;
        return isOneOf(kind(index), Newline, End, OpenBrace, CloseBrace);
    }

    // ---- Stepping

    // The scanner never gives two line ends in a row.
    size_t skipNewline(size_t index) const { return kind(index) == TokenKind::Newline ? index + 1 : index; }

    // The index of the bracket that closes the one at `index`; 0 for any other token, and for a bracket left open.
    size_t closerOf(size_t index) const { return index < closers.size() ? closers[index] : 0; }

    // Steps over a token, or over brackets and all within them.
    size_t after(size_t index) const { return std::max(index, closerOf(index)) + 1; }

    // Steps over a dotted name, `a.b.c`.
    size_t afterPath(size_t index) const;

    // The index of the word `ref`, if that or `const ref` stands at `index`, and otherwise kNoIndex.
    size_t refAt(size_t index) const {
        const size_t word = kind(index) == TokenKind::Const ? index + 1 : index;
        return isWord(word, "ref") ? word : kNoIndex;
    }

    // These step over a type, or over `<A, B>`, and give kNoIndex if there is none at `index`.
    size_t afterType(size_t index, TypeSuffixes suffixes) { return walkType(index, suffixes, Walk::Look); }
    size_t afterTypeArguments(size_t index) { return walkTypeArguments(index, Walk::Look); }

    // ---- Marking

    // The same two, which also mark what they step over. The first name of each type becomes a TypeName, and the signs
    // around type arguments become a pair of brackets:
    //
    //     gfx.Pair<Point, word>  ->  TypeName . Name OpenTypes TypeName , word CloseTypes
    size_t markType(size_t index, TypeSuffixes suffixes) { return walkType(index, suffixes, Walk::Mark); }
    size_t markTypeArguments(size_t index);

    // Keeps the `<` at `index` from opening type arguments.
    void markComparison(size_t index) { isComparison[index] = true; }

    void mark(size_t index, TokenKind role) { tokens[index].kind = role; }

    // Makes a contextual keyword of the name at `index`, if it is `word`. Returns whether it did.
    bool promote(size_t index, std::string_view word, TokenKind keyword) {
        if (!isWord(index, word)) return false;
        mark(index, keyword);
        return true;
    }

    // Makes a keyword of the `ref` at `index`, and if `const` stands before it, gives that the kind ConstRef.
    void promoteRef(size_t index) {
        mark(index, TokenKind::Ref);
        if (kind(index - 1) == TokenKind::Const) mark(index - 1, TokenKind::ConstRef);
    }

private:
    enum class Walk : uint8_t { Look, Mark };

    void pairBrackets();
    void pairTypeBrackets(size_t open, size_t close);

    size_t walkType(size_t index, TypeSuffixes suffixes, Walk walk);
    size_t walkTypeName(size_t index, Walk walk);
    size_t walkTypeArguments(size_t first, Walk walk);
    size_t afterValueArgument(size_t index) const;
    size_t afterSuffixes(size_t index, TypeSuffixes suffixes) const;

    Tokens tokens;
    std::string_view text;

    // These two are by token.
    std::vector<uint32_t> closers;
    std::vector<bool> isComparison;  // a `<` that is known to open no type arguments
};

}  // namespace poly8::syntax
