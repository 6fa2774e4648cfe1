#include "frontend/base/text.hpp"

#include <algorithm>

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

}  // namespace poly8
