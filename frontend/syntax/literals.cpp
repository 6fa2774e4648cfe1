#include "frontend/syntax/literals.hpp"

#include <fmt/core.h>

#include <charconv>

#include "support/text.hpp"

namespace poly8::syntax {
namespace {

std::string withoutUnderscores(std::string_view written) {
    std::string digits(written);
    std::erase(digits, '_');
    return digits;
}

// `text` starts after a backslash.
std::optional<Character> readEscape(std::string_view text) {
    constexpr std::string_view kLetters = "\\\"'nrt";
    constexpr std::string_view kMeanings = "\\\"'\n\r\t";
    if (const size_t index = kLetters.find(text[0]); index != std::string_view::npos)
        return Character{static_cast<char32_t>(kMeanings[index]), 1};
    const size_t size = text[0] == 'x' ? 3 : 5;
    if ((text[0] != 'x' && text[0] != 'u') || text.size() < size) return std::nullopt;
    uint32_t value = 0;
    if (std::from_chars(text.data() + 1, text.data() + size, value, 16).ptr != text.data() + size) return std::nullopt;
    return Character{text[0] == 'x' ? ast::kRawByte + value : value, size};
}

}  // namespace

void readInteger(ast::Expression& literal, Span token, const Sources& sources, Diagnostics& diagnostics) {
    literal.text = sources.text(token);
    const int base = literal.text[0] == '$' ? 16 : literal.text[0] == '%' ? 2 : 10;
    const std::string digits = withoutUnderscores(literal.text.substr(base == 10 ? 0 : 1));
    uint32_t value = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), value, base).ec != std::errc()) {
        diagnostics.error(token, base == 10 ? "this number does not fit in 32 bits; write a float with a decimal point"
                                            : "this number does not fit in 32 bits");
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
    const std::string_view written = sources.text(token);
    const std::string_view text = written.substr(0, written.size() - 1);
    for (size_t at = 1; at < text.size();) {
        const bool isEscape = text[at] == '\\';
        const auto character = isEscape                 ? readEscape(text.substr(at + 1))
                               : (text[at] & 0x80) == 0 ? Character{static_cast<char32_t>(text[at]), 1}
                                                        : firstCharacter(text.substr(at));
        if (!character) {
            const auto begin = static_cast<uint32_t>(token.begin + at);
            diagnostics.error({token.file, begin, begin + 2},
                              R"(unknown escape; there are \\ \" \' \n \r \t \xHH and \uHHHH)");
            return;
        }
        literal.characters += character->code;
        at += character->size + (isEscape ? 1 : 0);
    }
    if (written[0] == '"')
        literal.kind = ast::ExpressionKind::String;
    else if (literal.characters.size() == 1)
        literal.kind = ast::ExpressionKind::Character;
    else
        diagnostics.error(token, "single quotes hold exactly one character; a string takes double quotes");
}

}  // namespace poly8::syntax
