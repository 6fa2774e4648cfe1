// The character sets in which a program's strings and characters can be stored, as `%encoding iso` or the prefix in
// `sc:"text"` chooses. A Unicode character goes in, and the machine's bytes for it come out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "machine/machine.hpp"

namespace poly8 {

enum class TextEncoding : uint8_t {
    Petscii,      // what Commodore's KERNAL prints, with the lowercase character set
    Screencodes,  // what a Commodore machine's screen memory holds
    Iso,          // ISO 8859-15, Western European
    Iso5,         // ISO 8859-5, Cyrillic
    Iso16,        // ISO 8859-16, South-Eastern European
    Atascii,      // the 8-bit Atari's
    Cp437,        // the IBM PC's
    Katakana,     // JIS X 0201, with a few symbols and kanji in its free codes
    C64os,        // that of the operating system C64 OS
};

// By the name that programs and machine descriptions use.
std::optional<TextEncoding> encodingNamed(std::string_view name);

// `petscii, sc, iso, ...`, for a message.
std::string encodingNames();

// The code that starts a new line on the machine's screen: a carriage return on Commodore's, and else a line feed.
uint8_t newlineCode(const Machine& machine);

// Appends the bytes of one character, or returns false if the encoding lacks it. All take one byte, except a voiced
// kana. In the encodings that belong to no one machine, '\n' becomes `newline`.
bool encodeCharacter(char32_t character, TextEncoding encoding, uint8_t newline, std::string& bytes);

std::string toUtf8(char32_t character);

}  // namespace poly8
