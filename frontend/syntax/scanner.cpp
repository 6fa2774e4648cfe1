// Cuts a text into tokens. It is written by hand so that it can step over a library sub's body unread, and so that
// a faulty character gets a message of its own. `>` is always a token by itself, because it may close type arguments.
#include "frontend/syntax/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <cwctype>
#include <utility>

#include "support/host/files.hpp"
#include "support/lookalikes.hpp"
#include "support/text.hpp"

namespace poly8::syntax {
namespace {

using enum TokenKind;

constexpr std::string_view kNotUtf8Text = "\xef\xbf\xbd";

// The spellings that start with each ASCII character, longest first.
struct SpellingIndex {
    std::array<Spelling, std::size(kSpellings)> sorted;
    std::array<uint8_t, 129> first{};
};

constexpr SpellingIndex kIndex = [] {
    SpellingIndex index;
    size_t count = 0;
    for (size_t character = 0; character < 128; ++character) {
        for (size_t size = 8; size > 0; --size)
            for (const Spelling& spelling : kSpellings)
                if (spelling.text.size() == size && static_cast<size_t>(spelling.text[0]) == character)
                    index.sorted[count++] = spelling;
        index.first[character + 1] = count;
    }
    return index;
}();

constexpr bool isDigit(char character) { return character >= '0' && character <= '9'; }
constexpr bool isBinaryDigit(char character) { return character == '0' || character == '1'; }
constexpr bool isHexDigit(char character) {
    return isDigit(character) || ((character | 0x20) >= 'a' && (character | 0x20) <= 'f');
}
constexpr bool isAsciiLetter(char character) {
    return ((character | 0x20) >= 'a' && (character | 0x20) <= 'z') || character == '_';
}

// `kind` is one of the C library's classes of characters.
bool isOfKind(char32_t code, const char* kind) {
    static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    return unicode != nullptr && iswctype_l(code, wctype_l(kind, unicode), unicode) != 0;
}

std::string strayMessage(char32_t code, std::string_view written) {
    const auto number = static_cast<uint32_t>(code);
    if (auto message = explainLookalike(code, written)) return std::move(*message);
    if (code == '!') return "stray '!'; the logical negation is written 'not'";
    if (code == '#') return "stray '#'; a comment starts with ';', and a directive with '%'";
    if (code == '?') return "stray '?'; a choice between values is written 'if condition then a else b'";
    if (code == '$') return "'$' must be followed by hexadecimal digits";
    if (code < ' ' || (code >= 0x7f && code < 0xa0)) return fmt::format("stray control character U+{:04X}", number);
    return fmt::format("stray character '{}' (U+{:04X})", written, number);
}

class Scanner {
public:
    Scanner(Span region, bool skipBodies, const Sources& sources, Diagnostics& diagnostics)
        : file(region.file),
          text(std::string_view(sources.file(region.file).text).substr(0, region.end)),
          at(region.begin),
          skipBodies(skipBodies),
          diagnostics(diagnostics) {}

    Tokens run() {
        tokens.reserve((text.size() - at) / (skipBodies ? 16 : 4));
        while (at < text.size()) {
            const uint32_t begin = at;
            const TokenKind kind = next();
            if (kind == End || (kind == Newline && previous() == Newline)) continue;
            tokens.push_back({kind, begin, at});
            if (tokens.size() > kMaxTokens) {
                diagnostics.error({file, begin, at}, fmt::format("a file may hold at most {} tokens", kMaxTokens));
                tokens.clear();
                break;
            }
        }
        tokens.push_back({End, at, at});
        return std::move(tokens);
    }

private:
    char peek(size_t ahead = 0) const { return at + ahead < text.size() ? text[at + ahead] : '\0'; }
    bool startsWith(std::string_view start) const { return text.substr(at).starts_with(start); }
    TokenKind previous() const { return tokens.empty() ? Newline : tokens.back().kind; }
    void skipTo(char stop) { at = std::min(text.find(stop, at), text.size()); }

    // One error a line: the second curly quote is no news.
    TokenKind fail(uint32_t begin, uint32_t end, std::string message) {
        if (begin >= quietUntil && ++errors <= kMaxSyntaxErrors) {
            diagnostics.error({file, begin, end}, std::move(message));
            quietUntil = std::min(text.find('\n', begin), text.size());
        }
        return Invalid;
    }

    // End stands for text that makes no token.
    TokenKind next() {
        const char character = peek();
        if (character == ' ' || character == '\t' || character == '\f') {
            do ++at;
            while (peek() == ' ');
            return End;
        }
        if (isAsciiLetter(character)) return word();
        if (isDigit(character)) return decimal();
        switch (character) {
            case '\n': ++at; return Newline;
            case ';': skipTo('\n'); return End;
            case '"':
            case '\'': return quoted();
            case '$': return isHexDigit(peek(1)) ? digits(isHexDigit) : stray();
            case '%': return percent();
            case '@': return tag();
            case '>': ++at; return Greater;
            case '.': return isDigit(peek(1)) ? decimal() : sign();
            case '/': return peek(1) == '*' ? blockComment() : sign();
            case '{': return bodyFollows ? body() : sign();
            default: return (character & 0x80) == 0 ? sign() : letterSize() != 0 ? word() : stray();
        }
    }

    // Accents and vowel signs that combine with a letter may only follow one.
    size_t letterSize(bool inWord = false) const {
        if ((peek() & 0x80) == 0) return isAsciiLetter(peek()) ? 1 : 0;
        const auto character = firstCharacter(text.substr(at));
        if (!character) return 0;
        return isOfKind(character->code, "alpha") || (inWord && isOfKind(character->code, "combining"))
                   ? character->size
                   : 0;
    }

    void skipWord() {
        while (true) {
            while (isAsciiLetter(peek()) || isDigit(peek())) ++at;
            if (const size_t size = letterSize(true))
                at += size;
            else if (peek() == ':' && peek(1) == ':')
                at += 2;
            else
                return;
        }
    }

    TokenKind word() {
        const uint32_t begin = at;
        skipWord();
        const std::string_view written = text.substr(begin, at - begin);
        if (previous() == Dot || (written[0] & 0x80) != 0) return Name;
        for (size_t index = kIndex.first[written[0]]; index < kIndex.first[written[0] + 1]; ++index) {
            const Spelling& spelling = kIndex.sorted[index];
            if (spelling.text != written) continue;
            if (spelling.kind == Sub || spelling.kind == Asmsub) bodyFollows = skipBodies;
            return spelling.kind;
        }
        if (written == "case" && previous() == Newline) bodyFollows = skipBodies;
        return Name;
    }

    TokenKind sign() {
        for (size_t index = kIndex.first[peek()]; index < kIndex.first[peek() + 1]; ++index) {
            if (!startsWith(kIndex.sorted[index].text)) continue;
            at += kIndex.sorted[index].text.size();
            return kIndex.sorted[index].kind;
        }
        return stray();
    }

    TokenKind stray() {
        const uint32_t begin = at;
        const auto character = firstCharacter(text.substr(at)).value_or(poly8::Character{kNotUtf8, 1});
        at += character.size;
        return fail(begin, at, strayMessage(character.code, text.substr(begin, character.size)));
    }

    // Steps over one character and the digits after it.
    TokenKind digits(bool (*accepts)(char)) {
        do ++at;
        while (accepts(peek()) || peek() == '_');
        return Integer;
    }

    TokenKind decimal() {
        const uint32_t begin = at;
        if ((startsWith("0x") && isHexDigit(peek(2))) || (startsWith("0b") && isBinaryDigit(peek(2)))) {
            skipWord();
            return fail(begin, at, "a hexadecimal number is written $ff, and a binary one %1010");
        }
        TokenKind kind = Integer;
        if (peek() != '.') digits(isDigit);
        if (peek() == '.' && peek(1) != '.') {
            digits(isDigit);
            kind = Real;
        }
        const size_t signSize = peek(1) == '+' || peek(1) == '-' ? 1 : 0;
        if ((peek() | 0x20) == 'e' && isDigit(peek(1 + signSize))) {
            at += signSize;
            digits(isDigit);
            kind = Real;
        }
        return kind;
    }

    TokenKind quoted() {
        const uint32_t begin = at;
        const char quote = text[at++];
        while (at < text.size() && peek() != quote && peek() != '\n') at += peek() == '\\' && peek(1) != '\n' ? 2 : 1;
        at = std::min<size_t>(at, text.size());
        if (peek() != quote)
            return fail(
                begin, at,
                fmt::format("this {} has no closing {} on its line", quote == '"' ? "string" : "character", quote));
        ++at;
        if (const size_t bad = text.substr(begin, at - begin).find(kNotUtf8Text); bad != std::string_view::npos)
            return fail(begin + bad, begin + bad + kNotUtf8Text.size(), strayMessage(kNotUtf8, {}));
        return quote == '"' ? Text : Character;
    }

    // Comments nest where their marks balance; otherwise the first `*/` ends one.
    TokenKind blockComment() {
        const size_t firstClose = text.find("*/", at + 2);
        if (firstClose == std::string_view::npos) {
            const uint32_t begin = std::exchange(at, text.size());
            return fail(begin, begin + 2, "this comment has no closing */");
        }
        size_t depth = 1;
        size_t end = at + 2;
        while (commentsBalance && depth > 0 && end < text.size()) {
            const std::string_view pair = text.substr(end, 2);
            if (pair == "/*") ++depth;
            if (pair == "*/") --depth;
            end += pair == "/*" || pair == "*/" ? 2 : 1;
        }
        commentsBalance = depth == 0;
        at = commentsBalance ? end : firstClose + 2;
        return End;
    }

    TokenKind tag() {
        const uint32_t afterSign = ++at;
        while (peek() == ' ' || peek() == '\t') ++at;
        if (letterSize() == 0) {
            at = afterSign;
            return At;
        }
        skipWord();
        return Tag;
    }

    // A binary number, a directive, or the remainder operator, which may touch its operand: `a %b`.
    TokenKind percent() {
        if (isBinaryDigit(peek(1))) return digits(isBinaryDigit);
        if (!isAsciiLetter(peek(1))) return sign();
        const uint32_t begin = at++;
        skipWord();
        const std::string_view name = text.substr(begin + 1, at - begin - 1);
        if (name == "asm" || name == "ir") {
            if (const size_t open = assemblyOpening(); open != std::string_view::npos) return assembly(begin, open);
            if (name == "asm") return fail(begin, at, "%asm must be followed by {{, the assembly, and }}");
        }
        if (name == "breakpoint" && peek() == '!') ++at;
        const bool afterOperand =
            isOneOf(previous(), Name, Integer, Real, Character, CloseParen, CloseBracket, Pointer) ||
            isBuiltInType(previous());
        if (!afterOperand || name == "breakpoint" || name == "asmbinary" || name == "asminclude") return Directive;
        at = begin + 1;
        return Percent;
    }

    size_t assemblyOpening() const {
        size_t open = text.find_first_not_of(" \t\n", at);
        while (open != std::string_view::npos && text[open] == ';')
            open = text.find_first_not_of(" \t\n", text.find('\n', open));
        return open != std::string_view::npos && text.substr(open, 2) == "{{" ? open : std::string_view::npos;
    }

    // The token is `%asm {{ ... }}` whole.
    TokenKind assembly(uint32_t begin, size_t open) {
        const size_t close = text.find("}}", open + 2);
        at = close == std::string_view::npos ? text.size() : close + 2;
        return close == std::string_view::npos ? fail(begin, open + 2, "this assembly has no closing }}") : Assembly;
    }

    TokenKind body() {
        bodyFollows = false;
        const uint32_t begin = at;
        for (size_t depth = 0; at < text.size();) {
            switch (text[at]) {
                case ';':
                case '"':
                case '\'':
                case '/':
                case '%': next(); break;
                case '{': ++depth, ++at; break;
                case '}':
                    ++at;
                    if (--depth == 0) return SkippedBody;
                    break;
                default: ++at;
            }
        }
        return fail(begin, begin + 1, "this '{' is never closed");
    }

    FileId file;
    std::string_view text;
    uint32_t at;
    bool skipBodies;
    Diagnostics& diagnostics;
    Tokens tokens;
    bool bodyFollows = false;
    bool commentsBalance = true;
    size_t quietUntil = 0;
    size_t errors = 0;
};

}  // namespace

Tokens scan(Span region, bool skipBodies, const Sources& sources, Diagnostics& diagnostics) {
    return Scanner(region, skipBodies, sources, diagnostics).run();
}

}  // namespace poly8::syntax
