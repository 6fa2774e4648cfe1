// The text encodings of string and character literals.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace poly8::sema {

enum class Encoding : uint8_t { Petscii, Screencodes, Iso, Iso5, Iso16, Atascii, Cp437, Katakana, C64os };

std::optional<Encoding> encodingNamed(std::string_view name);

// `petscii, sc, iso, ...`
std::string encodingNames();

// Appends the bytes of one character, or returns false if the encoding lacks it. Commodore machines start a new line
// with a carriage return, so there `newline` is 13.
bool encode(char32_t character, Encoding encoding, uint8_t newline, std::string& bytes);

std::string toUtf8(char32_t character);

}  // namespace poly8::sema
