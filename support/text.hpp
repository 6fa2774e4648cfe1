// Small operations on text.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace poly8 {

std::string_view trim(std::string_view text);

// The trimmed pieces between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

// Changes only ASCII letters.
std::string lowercase(std::string_view text);

// Decimal, or with one of the prefixes `$`, `0x` and `%`.
std::optional<uint32_t> parseNumber(std::string_view text);

struct Character {
    char32_t code = 0;
    size_t size = 0;  // in bytes
};

// Null unless the text starts with valid UTF-8.
std::optional<Character> firstCharacter(std::string_view text);

}  // namespace poly8
