// Small operations on UTF-8 text. None depends on the locale, so they give the same result on every host.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poly8 {

// Without the spaces, tabs and line ends at both ends.
std::string_view trim(std::string_view text);

// The trimmed pieces between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

// Changes only ASCII letters.
std::string lowercase(std::string_view text);

// Decimal, hexadecimal after `$` or `0x`, or binary after `%`. Null unless the whole text is a number of 32 bits.
std::optional<uint32_t> parseNumber(std::string_view text);

// One Unicode code point, and the length of its UTF-8.
struct Character {
    char32_t code = 0;
    size_t size = 0;  // in bytes
};

// Null unless the text starts with valid UTF-8.
std::optional<Character> firstCharacter(std::string_view text);

}  // namespace poly8
