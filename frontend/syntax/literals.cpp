// The scanner has checked each token's form: a number has only digits of its base, and quotes are closed. What is left
// to go wrong is a number's range, an escape, and the length of a character literal.
#include "frontend/syntax/literals.hpp"

#include <charconv>
#include <optional>
#include <string>

#include "machine/text_encoding.hpp"
#include "support/text.hpp"

namespace poly8::syntax {
namespace {

// 1_000_000
std::string withoutUnderscores(std::string_view written) {
    std::string digits(written);
    std::erase(digits, '_');
    return digits;
}

int baseOf(std::string_view number) {
    if (number.starts_with('$')) return 16;
    if (number.starts_with('%')) return 2;
    return 10;
}

// `escape` starts with `\x` or `\u`, which exactly `count` hexadecimal digits must follow.
std::optional<Character> readHexEscape(std::string_view escape, size_t count) {
    const size_t size = 2 + count;
    if (escape.size() < size) return std::nullopt;

    uint32_t value = 0;
    const char* end = escape.data() + size;
    if (std::from_chars(escape.data() + 2, end, value, 16).ptr != end) return std::nullopt;
    return Character{value, size};
}

// `escape` starts with a backslash, and the scanner has seen to it that a character follows.
std::optional<Character> readEscape(std::string_view escape) {
    switch (escape[1]) {
        case '\\':
        case '"':
        case '\'': return Character{static_cast<char32_t>(escape[1]), 2};
        case 'n': return Character{'\n', 2};
        case 'r': return Character{'\r', 2};
        case 't': return Character{'\t', 2};
        case 'u': return readHexEscape(escape, 4);

        // "\x93" is that very byte in any encoding, so it is kept apart from the characters, which are translated.
        case 'x': {
            std::optional<Character> byte = readHexEscape(escape, 2);
            if (byte) byte->code += ast::kRawByte;
            return byte;
        }
        default: return std::nullopt;
    }
}

// The first character of `text`, and the number of bytes that spell it. Nothing for an unknown escape.
std::optional<Character> readCharacter(std::string_view text) {
    if (text[0] == '\\') return readEscape(text);

    // Most characters are ASCII, and need no decoder.
    if ((text[0] & 0x80) == 0) return Character{static_cast<char32_t>(text[0]), 1};
    return firstCharacter(text);
}

}  // namespace

void readInteger(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics) {
    literal.text = sources.text(token);
    const int base = baseOf(literal.text);
    const std::string digits = withoutUnderscores(literal.text.substr(base == 10 ? 0 : 1));

    uint32_t value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ec != std::errc()) {
        // As in Prog8, a decimal number that no integer holds is a float.
        if (base == 10) return readFloat(literal, token, sources, diagnostics);
        diagnostics.error(token, "this number does not fit in 32 bits");
        return;
    }

    literal.kind = ast::ExpressionKind::Integer;
    literal.integer = value;
}

void readFloat(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics) {
    literal.text = sources.text(token);
    const std::string digits = withoutUnderscores(literal.text);
    if (std::from_chars(digits.data(), digits.data() + digits.size(), literal.real).ec != std::errc()) {
        diagnostics.error(token, "this number is out of the range of a float");
        return;
    }
    literal.kind = ast::ExpressionKind::Float;
}

void readQuoted(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics) {
    // `at` counts from the opening quote, so that it is also an offset into the token.
    const std::string_view written = sources.text(token);
    const size_t closingQuote = written.size() - 1;
    for (size_t at = 1; at < closingQuote;) {
        const std::optional<Character> character = readCharacter(written.substr(at, closingQuote - at));
        if (!character) {
            const auto backslash = static_cast<uint32_t>(token.begin + at);
            diagnostics.error({token.file, backslash, backslash + 2},
                              R"(unknown escape; there are \\ \" \' \n \r \t \xHH and \uHHHH)");
            return;
        }
        literal.characters += character->code;
        at += character->size;
    }

    if (written[0] == '"')
        literal.kind = ast::ExpressionKind::String;
    else if (literal.characters.size() == 1)
        literal.kind = ast::ExpressionKind::Character;
    else
        diagnostics.error(token, "single quotes hold exactly one character; a string takes double quotes");
}

std::string hostText(const ast::Expression& literal) {
    std::string text;
    for (const char32_t character : literal.characters) {
        // From kRawByte up, a character stands for the byte of a `\xHH`, which is its low eight bits.
        const bool isOneByte = character < 0x80 || character >= ast::kRawByte;
        text += isOneByte ? std::string(1, static_cast<char>(character)) : toUtf8(character);
    }
    return text;
}

}  // namespace poly8::syntax
