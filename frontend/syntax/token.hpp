// Tokens, with the grammar's numbers but without ANTLR's headers.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace poly8::syntax {

enum class TokenKind : uint8_t {
    End = 0,
#define TOKEN(name, number) name = number,
#define SPELLING(text, number)
#include "grammar/tokens.inc"
#undef TOKEN
#undef SPELLING
};

struct Spelling {
    std::string_view text;
    TokenKind kind = TokenKind::End;
};

// Every reserved word and sign.
inline constexpr Spelling kSpellings[] = {
#define TOKEN(name, number)
#define SPELLING(text, number) {text, static_cast<TokenKind>(number)},
#include "grammar/tokens.inc"  // NOLINT(readability-duplicate-include)
#undef TOKEN
#undef SPELLING
};

struct Token {
    TokenKind kind = TokenKind::End;
    uint32_t begin = 0;  // bytes of the file's text
    uint32_t end = 0;
};

// The last one is End.
using Tokens = std::vector<Token>;

constexpr bool isBuiltInType(TokenKind kind) { return kind >= TokenKind::Bool && kind <= TokenKind::Str; }
constexpr bool isFlagTest(TokenKind kind) { return kind >= TokenKind::IfCs && kind <= TokenKind::IfPl; }
constexpr bool isAssignment(TokenKind kind) { return kind >= TokenKind::Assign && kind <= TokenKind::Decrement; }
constexpr bool isReservedWord(TokenKind kind) { return kind != TokenKind::End && kind < TokenKind::Assign; }

template <typename... Kinds>
constexpr bool isOneOf(TokenKind kind, Kinds... kinds) {
    return ((kind == kinds) || ...);
}

}  // namespace poly8::syntax
