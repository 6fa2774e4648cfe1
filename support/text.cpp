#include "support/text.hpp"

#include <algorithm>
#include <charconv>
#include <locale>

namespace poly8 {

std::string_view trim(std::string_view text) {
    constexpr std::string_view kBlanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find(separator, start), text.size());
        if (const std::string_view piece = trim(text.substr(start, end - start)); !piece.empty())
            pieces.push_back(piece);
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
    int base = 10;
    if (text.starts_with('$') || text.starts_with("0x")) base = 16;
    if (text.starts_with('%')) base = 2;
    if (base != 10) text.remove_prefix(text[0] == '0' ? 2 : 1);
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
    if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
    return value;
}

std::optional<Character> firstCharacter(std::string_view text) {
    const auto& decoder = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
    const auto* begin = reinterpret_cast<const char8_t*>(text.data());
    const char8_t* end = begin;
    std::mbstate_t state{};
    char32_t code = 0;
    char32_t* written = &code;
    decoder.in(state, begin, begin + text.size(), end, &code, &code + 1, written);
    const bool isSurrogate = code >= 0xd800 && code <= 0xdfff;
    if (written == &code || isSurrogate) return std::nullopt;
    return Character{code, static_cast<size_t>(end - begin)};
}

}  // namespace poly8
