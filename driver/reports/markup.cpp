// XML's rule is that of its production `Char`: tab, line end, and everything from the space up, but for the surrogates,
// which valid UTF-8 does not have, and for U+FFFE and U+FFFF.
#include "driver/reports/markup.hpp"

#include <algorithm>

#include "support/host/files.hpp"

namespace poly8::driver {

std::string withLegalCharacters(std::string_view text) {
    std::string legal = normalizeText(text);

    const auto isControl = [](unsigned char byte) { return byte < ' ' && byte != '\n' && byte != '\t'; };
    std::ranges::replace_if(legal, isControl, '?');

    constexpr std::string_view kReplacement = "\xef\xbf\xbd";
    for (const std::string_view noncharacter : {"\xef\xbf\xbe", "\xef\xbf\xbf"})
        for (size_t at = legal.find(noncharacter); at != std::string::npos; at = legal.find(noncharacter, at))
            legal.replace(at, noncharacter.size(), kReplacement);
    return legal;
}

std::string escapeHtml(std::string_view text) {
    std::string result;
    for (const char character : withLegalCharacters(text)) {
        switch (character) {
            case '<': result += "&lt;"; break;
            case '>': result += "&gt;"; break;
            case '&': result += "&amp;"; break;
            case '"': result += "&quot;"; break;
            default: result += character;
        }
    }
    return result;
}

}  // namespace poly8::driver
