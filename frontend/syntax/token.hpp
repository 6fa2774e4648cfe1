// Tokens, numbered as grammar/Prog8.g4 numbers them. The build lists the grammar's tokens in tokens.inc, so that the
// scanner and the assignment of roles need none of ANTLR's headers. The grammar says what each kind stands for.
#pragma once

#include <array>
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

// Every reserved word and sign, in the grammar's order.
inline constexpr Spelling kSpellings[] = {
#define TOKEN(name, number)
#define SPELLING(text, number) {text, static_cast<TokenKind>(number)},
#include "grammar/tokens.inc"  // NOLINT(readability-duplicate-include)
#undef TOKEN
#undef SPELLING
};

struct Token {
    TokenKind kind = TokenKind::End;
    uint32_t begin = 0;  // in bytes from the start of the file's text
    uint32_t end = 0;
};

// The last one is End.
using Tokens = std::vector<Token>;

template <typename... Kinds>
constexpr bool isOneOf(TokenKind kind, Kinds... kinds) {
    return ((kind == kinds) || ...);
}

// `pointer` is not among them: it is an ordinary name wherever no type is expected.
constexpr bool isBuiltInType(TokenKind kind) {
    using enum TokenKind;
    return isOneOf(kind, Bool, Ubyte, Byte, Uword, Word, Long, Float, Str);
}

// `if_cs` and the other conditions that test a flag of the CPU.
constexpr bool isFlagTest(TokenKind kind) {
    using enum TokenKind;
    return isOneOf(kind, IfCs, IfCc, IfVs, IfVc, IfZ, IfEq, IfNz, IfNe, IfNeg, IfMi, IfPos, IfPl);
}

// The signs that may follow the target of an assignment.
constexpr bool isAssignment(TokenKind kind) {
    using enum TokenKind;
    return isOneOf(kind, Assign, AddAssign, SubtractAssign, MultiplyAssign, DivideAssign, RemainderAssign, AndAssign,
                   OrAssign, XorAssign, ShiftLeftAssign, ShiftRightAssign, Increment, Decrement);
}

// The words that can never be names. Words such as `generic` and `step` can, and have no fixed spelling.
inline bool isReservedWord(TokenKind kind) {
    static constexpr auto kIsReserved = [] {
        std::array<bool, UINT8_MAX + 1> isReserved{};
        for (const Spelling& spelling : kSpellings)
            isReserved[static_cast<size_t>(spelling.kind)] = spelling.text[0] >= 'a' && spelling.text[0] <= 'z';
        return isReserved;
    }();
    return kIsReserved[static_cast<size_t>(kind)];
}

}  // namespace poly8::syntax
