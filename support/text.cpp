// Numbers and UTF-8 are decoded by the standard library, through the parts of it that ignore the user's locale.
#include "support/text.hpp"

#include <algorithm>
#include <charconv>
#include <locale>

namespace poly8 {

std::string_view trim(std::string_view text) {
    constexpr std::string_view kBlanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));

    // If nothing is left, npos + 1 is zero.
    return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        const std::string_view piece = trim(text.substr(start, end - start));
        if (!piece.empty()) pieces.push_back(piece);
        start = end + 1;
    }
    return pieces;
}

std::string lowercase(std::string_view text) {
    std::string result(text);
    for (char& character : result)
        if (character >= 'A' && character <= 'Z') character += 'a' - 'A';
    return result;
}

std::optional<uint32_t> parseNumber(std::string_view text) {
    struct Prefix {
        std::string_view text;
        int base;
    };
    constexpr Prefix kPrefixes[] = {{"$", 16}, {"0x", 16}, {"%", 2}, {"", 10}};
    const Prefix& prefix =
        *std::ranges::find_if(kPrefixes, [&](const Prefix& each) { return text.starts_with(each.text); });
    text.remove_prefix(prefix.text.size());

    uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, prefix.base);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::optional<Character> firstCharacter(std::string_view text) {
    const auto& decoder = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    const auto* begin = reinterpret_cast<const char8_t*>(text.data());

    // With room for one code point, the decoder stops after the first character, or before it if it is malformed.
    std::mbstate_t state{};
    char32_t code = 0;
    const char8_t* endOfRead = begin;
    char32_t* endOfWritten = &code;
    decoder.in(state, begin, begin + text.size(), endOfRead, &code, &code + 1, endOfWritten);
    if (endOfWritten == &code) return std::nullopt;

    // UTF-16's surrogates are not characters, but libstdc++ decodes them.
    const bool isSurrogate = code >= 0xd800 && code <= 0xdfff;
    if (isSurrogate) return std::nullopt;
    return Character{code, static_cast<size_t>(endOfRead - begin)};
}

}  // namespace poly8
